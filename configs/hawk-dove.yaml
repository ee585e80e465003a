# Hawks fight for a prize and doves share it. If a fight costs more than the prize is
# worth, neither takes over: the hawks settle at value / cost of the population.
command: replicate
title: Hawks and doves
types: [hawk, dove]
parameters: {value: 4, cost: 6}
payoffs:
  - [(value - cost) / 2, value]
  - [0, value / 2]
start: [0.1, 0.9]
time: 10
expect:
  - len(ess) == 1 and rest_points[-1].exact.hawk == '2/3' and kl_decreasing
