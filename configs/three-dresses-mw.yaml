# One update in three dresses. Here the factors are exp(-loss), and the weights a strategy.
command: mw
title: One update, as multiplicative weights
columns: [a, b, c]
stream:
  - [-log(1/2), -log(3/4), -log(1/4)]
  - [-log(1/2), -log(3/4), -log(1/4)]
  - [-log(1/2), -log(1/4), -log(3/4)]
  - [-log(1/2), -log(3/4), -log(1/4)]
eta: 1
expect:
  - abs(weights.a - 16/46) < 1e-12 and abs(weights.b - 27/46) < 1e-12
