# In the zero-sum game, KL from the even mix never changes: every orbit is closed.
command: replicate
title: Rock, paper, scissors, going round
types: [rock, paper, scissors]
parameters: {win: 1, loss: 1}
payoffs:
  - [0, -loss, win]
  - [win, 0, -loss]
  - [-loss, win, 0]
start: [0.5, 0.25, 0.25]
time: 40
expect:
  - len(ess) == 0 and rest_points[-1].stability == 'neutral' and abs(kl - 0.0817041659) < 1e-8
