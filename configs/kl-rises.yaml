# The even mix is an ESS, yet whole generations overshoot it, and KL from it rises
# without end. Try --background 4, or --dynamic continuous --time 100.
command: replicate
title: An ESS that generations never reach
types: [rock, paper, scissors]
payoffs:
  - [3, 1, 6]
  - [6, 3, 1]
  - [1, 6, 3]
start: [1/2, 1/4, 1/4]
dynamic: discrete
generations: 100
expect:
  - len(ess) == 1 and not kl_decreasing and abs(kl - 9.4642965905) < 1e-8
