# Every pure strategy can be beaten, so the only safe play is to mix evenly.
command: solve
title: Rock, paper, scissors
losses:            # the row player's: 0 for a win, 1/2 for a draw, 1 for a defeat
  - [1/2, 1, 0]
  - [0, 1/2, 1]
  - [1, 0, 1/2]
rows: [rock, paper, scissors]
columns: [rock, paper, scissors]
expect:
  - exact.value == '1/2' and unique
