# The game, start and rate of self-play-hedge. Counting the last loss twice turns the
# spiral inward: the weights themselves converge, and KL falls to 0.
command: mw
title: In self-play, the optimistic rule converges
losses:
  - [1/2, 1, 0]
  - [0, 1/2, 1]
  - [1, 0, 1/2]
rows: [rock, paper, scissors]
columns: [rock, paper, scissors]
opponent: self
rule: optimistic
eta: 1/4
prior: [1/2, 1/4, 1/4]   # from the equilibrium itself, nobody would move
rounds: 2000
expect:
  - trajectory[-1].kl < 1e-4
