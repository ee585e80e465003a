# A sweep, for `gtml run`. While a fight costs less than the prize is worth, hawks take over.
# Beyond that their share is value / cost. Add --plot hawks.png.
command: replicate
title: Hawks against the cost of a fight
types: [hawk, dove]
parameters: {value: 4, cost: 6}
payoffs:
  - [(value - cost) / 2, value]
  - [0, value / 2]
start: [0.1, 0.9]
sweep:
  parameters.cost: [2, 3, 5, 6, 8, 12, 16]
expect:
  - len(ess) == 1 and abs(final.hawk - ess[0].hawk) < 1e-6
  - settings.parameters.cost != '8' or ess[0].hawk == 1/2
