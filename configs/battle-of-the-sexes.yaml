# Dawkins's game of courtship, between two populations. Each side's best habit depends
# on the other's, and the shares circle the mixed equilibrium for ever.
command: replicate
title: The battle of the sexes
types: [faithful, philanderer]
column_types: [coy, fast]
payoffs:           # the male's
  - [2, 5]
  - [0, 15]
column_payoffs:    # the female's
  - [2, 5]
  - [0, -5]
start: [0.5, 0.5]
column_start: [0.5, 0.5]
time: 20
expect:
  - len(ess) == 0 and rest_points[-1].stability == 'neutral'
  - rest_points[-1].exact.faithful == '5/8' and rest_points[-1].column_exact.coy == '5/6'
