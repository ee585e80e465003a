# A sweep, for `gtml run`. Near beta = 1 hedge learns too slowly, and near 0 it swings so far
# that the opponent exploits every move. Regret is least in between. Add --plot regret.png.
command: mw
title: Regret against beta
payoffs:           # matching pennies, with heads worth more
  - [1, 0]
  - [0, 1/4]
rows: [heads, tails]
columns: [heads, tails]
rounds: 200
sweep:
  beta: [0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99]
expect:
  - value == 1/5 and 0 < regret < regret_bound
