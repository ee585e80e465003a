# Blotto has four regiments for two posts, and the enemy has three. The larger force
# at a post wins 1 for the post and 1 for each regiment it captures.
# Blotto should mostly stake everything on one post, and the enemy mostly split.
command: solve
title: Colonel Blotto
payoffs:
  - [ 4,  2,  1,  0]
  - [ 1,  3,  0, -1]
  - [-2,  2,  2, -2]
  - [-1,  0,  3,  1]
  - [ 0,  1,  2,  4]
rows: [4-0, 3-1, 2-2, 1-3, 0-4]
columns: [3-0, 2-1, 1-2, 0-3]
expect:
  - exact.value == '14/9' and exact.row_strategy['4-0'] == '4/9'
