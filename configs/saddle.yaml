# The 4 is the least of its row and the most of its column: a saddle point.
# Neither shop gains by moving, so neither needs to mix or to keep a secret.
command: solve
title: Two shops and a saddle point
payoffs:           # the row shop's share of the town's customers, in tenths
  - [5, 3, 7]
  - [6, 4, 5]
  - [2, 1, 8]
rows: [north, centre, south]
columns: [north, centre, south]
expect:
  - value == 4 and row_strategy.centre == column_strategy.centre == 1
