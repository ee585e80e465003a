# Boosting as a game: each hypothesis is wrong on some rows, but under any weights one of
# them has an edge of 1/6. The plain majority of the 166 that are chosen is never wrong.
command: boost
title: Boosting by majority
data:
  a: [0, 0, 1, 0, 0, 1]
  b: [1, 1, 0, 0, 0, 1]
  c: [1, 0, 1, 1, 1, 0]
  y: [1, 0, 1, 0, 0, 1]
hypotheses: {first: a == 1, second: b == 1, third: c == 1}
algorithm: majority
edge: 1/6
epsilon: 1/10
expect:
  - rounds == 166 and train_error == 0
