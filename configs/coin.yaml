# Each head multiplies the bent coin's odds by 3/2, and each tail halves them. Potential
# information, the KL from the truth, falls on average, but rises at every tail.
command: bayes
title: A fair coin or a bent one?
hypotheses:
  fair: {H: 1/2, T: 1/2}
  bent: {H: 3/4, T: 1/4}
data: [H, H, T, H, H, H, T, H]
truth: bent
expect:
  - abs(posterior.bent - 729/985) < 1e-12
