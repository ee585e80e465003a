# A defeat costs more than a win gains, so each type rules in turn, for ever longer.
command: replicate
title: Rock, paper, scissors, spiralling out
types: [rock, paper, scissors]
parameters: {win: 1, loss: 2}
payoffs:
  - [0, -loss, win]
  - [win, 0, -loss]
  - [-loss, win, 0]
start: [0.4, 0.3, 0.3]
time: 60
expect:
  - len(ess) == 0 and rest_points[-1].stability == 'unstable' and kl > 5
