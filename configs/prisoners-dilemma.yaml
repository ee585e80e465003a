# Defectors do better in any company, so they take over, and everyone ends worse off.
command: replicate
title: The prisoner's dilemma
types: [cooperate, defect]
payoffs:
  - [3, 0]
  - [5, 1]
start: [0.99, 0.01]
time: 20
expect:
  - ess[0].defect == 1 and abs(mean_fitness - 1) < 1e-4
