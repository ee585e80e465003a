# A stream needs no game: each row is one round's losses. The best route changes
# halfway, and fixed-share, which never writes a route off, beats every single one.
# Compare --rule hedge --set alpha=null.
command: mw
title: Choosing a route as the traffic changes
columns: [bridge, tunnel, ring road]
stream:            # minutes, a row a day
  - [20, 35, 30]
  - [22, 38, 30]
  - [19, 36, 31]
  - [21, 40, 29]
  - [20, 37, 30]
  - [23, 35, 30]
  - [45, 22, 31]   # works begin on the bridge
  - [48, 20, 30]
  - [44, 21, 32]
  - [47, 19, 30]
  - [46, 22, 29]
  - [45, 20, 31]
rule: fixed-share
eta: 0.2
alpha: 0.1
expect:
  - best_loss == 345 and regret < 0
