# A stag feeds more, but takes two. Both habits are stable, and the stag hunters need
# three quarters of the population to begin with, so most starts end with the hare.
command: replicate
title: The stag hunt
types: [stag, hare]
payoffs:
  - [4, 0]
  - [3, 3]
start: [0.8, 0.2]
time: 30
starts: 1000
expect:
  - len(ess) == 2 and rest_points[-1].exact.stag == '3/4' and final.stag > 0.999
  - basins[0].state.hare == 1 and abs(basins[0].share - 3/4) < 0.05
