# One update in three dresses. Here the factors are likelihoods, and the weights beliefs.
# three-dresses-replicate and three-dresses-mw give the same weights after every step.
command: bayes
title: One update, as Bayes' rule
hypotheses: [a, b, c]
likelihoods:
  - [1/2, 3/4, 1/4]
  - [1/2, 3/4, 1/4]
  - [1/2, 1/4, 3/4]
  - [1/2, 3/4, 1/4]
expect:
  - abs(posterior.a - 16/46) < 1e-12 and abs(posterior.b - 27/46) < 1e-12
