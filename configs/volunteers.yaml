# In groups of five, everyone gains if at least three help, and helping has a cost. A
# helper matters only if just two of the other four help, so fitness is not linear.
command: replicate
title: A task that takes three of five
parameters: {benefit: 1, cost: 27/128}
fitness:
  helper: benefit * (1 - shirker**4 - 4 * helper * shirker**3) - cost
  shirker: benefit * (helper**4 + 4 * shirker * helper**3)
start: [0.3, 0.7]
expect:
  - len(ess) == 2 and abs(final.helper - 3/4) < 1e-6
