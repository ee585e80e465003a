# A win gains more than a defeat costs, so the cycle dies down to the even mix, an ESS.
command: replicate
title: Rock, paper, scissors, spiralling in
types: [rock, paper, scissors]
parameters: {win: 2, loss: 1}
payoffs:
  - [0, -loss, win]
  - [win, 0, -loss]
  - [-loss, win, 0]
start: [0.8, 0.1, 0.1]
time: 40
expect:
  - len(ess) == 1 and kl_decreasing and abs(final.rock - 1/3) < 0.01
