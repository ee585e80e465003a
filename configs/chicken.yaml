# Not zero-sum, so each player has a matrix. Two equilibria have one driver give way, and in the
# third both gamble. Try --set parameters.crash=100: the worse the crash, the rarer it is.
command: solve
title: Chicken
parameters:
  crash: 10
payoffs:
  - [0, -1]
  - [1, -crash]
column_payoffs:    # the same cells, as the column player values them
  - [0, 1]
  - [-1, -crash]
rows: [swerve, straight]
columns: [swerve, straight]
expect:
  - len(equilibria) == components == 3
  - equilibria[2].exact.row_strategy.straight == '1/10'
