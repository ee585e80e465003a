# The master sequence is twice as fit, but a fifth of its copies have errors, and errors
# are never undone. It holds 1 - 2 x 0.2 of the population; at 1/2 it would be lost.
command: replicate
title: A quasispecies
parameters: {error: 0.2}
fitness: {master: 2, near: 1, far: 1}
mutation:          # a row a parent, a column its offspring
  - [1 - error, error, 0]
  - [0, 1 - error, error]
  - [0, 0, 1]
start: master
time: 40
expect:
  - abs(final.master - 0.6) < 1e-6 and abs(mean_fitness - 1.6) < 1e-6
