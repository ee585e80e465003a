# Made-up loans. One was repaid if two of these held: an income above 40, a debt under
# 20, an owned home. No single question tells, but a vote of a few does.
command: boost
title: Which loans are repaid
data:
  id:     [A1, A2, A3, A4, A5, A6, A7, A8, A9, B1, B2, B3, B4, B5, B6, B7]
  income: [62, 55, 48, 71, 35, 28, 44, 58, 31, 25, 52, 66, 38, 22, 33, 29]
  debt:   [12, 31, 8, 26, 10, 15, 18, 5, 28, 14, 35, 24, 33, 22, 9, ""]
  home:   [own, own, rent, own, own, own, family, rent, rent, rent, rent, family, own, own, family, rent]
  repaid: [yes, yes, yes, yes, yes, yes, yes, yes, no, no, no, no, no, no, no, no]
ignore: [id]
rounds: 20
expect:
  - train_error == 0 and min_margin > 0 and error_bound < 1/16
