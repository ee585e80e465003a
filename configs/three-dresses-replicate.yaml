# One update in three dresses. Here the factors are fitnesses, and the weights a population.
command: replicate
title: One update, as natural selection
types: [a, b, c]
environment:
  - [1/2, 3/4, 1/4]
  - [1/2, 3/4, 1/4]
  - [1/2, 1/4, 3/4]
  - [1/2, 3/4, 1/4]
expect:
  - abs(final.a - 16/46) < 1e-12 and abs(final.b - 27/46) < 1e-12
