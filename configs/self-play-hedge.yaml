# Two hedge learners chase each other. Their averages near the equilibrium, but their
# weights spiral away from it, and KL rises. Compare self-play-optimistic; --plot shows it.
command: mw
title: In self-play, hedge spirals out
losses:
  - [1/2, 1, 0]
  - [0, 1/2, 1]
  - [1, 0, 1/2]
rows: [rock, paper, scissors]
columns: [rock, paper, scissors]
opponent: self
rule: hedge
eta: 1/4
prior: [1/2, 1/4, 1/4]   # from the equilibrium itself, nobody would move
rounds: 2000
expect:
  - trajectory[-1].kl > 1 and gap < 0.05
