# Cells may be formulas over parameters, and stay exact. Try --set parameters.weak=0.8:
# a better weak side makes the keeper guard it more.
command: solve
title: A penalty kick, with parameters
parameters:
  strong: 0.9      # the chance that a shot to this side is on target
  weak: 0.7
  save: 1/2        # the chance of a save when the keeper dives the right way
payoffs:           # the chance of a goal
  - [strong * (1 - save), strong]
  - [weak, weak * (1 - save)]
rows: [shoot strong, shoot weak]
columns: [dive strong, dive weak]
expect:
  - exact.value == '189/320' and exact.row_strategy['shoot strong'] == '7/16'
