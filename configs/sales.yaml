# One model runs high and one low, so a mix of them beats every single one. `?` is a model
# with no forecast that day, and the day with no sales yet gets a forecast. Made-up numbers.
command: predict
title: Three models of daily sales
data:
  day: [2024-03-01, 2024-03-02, 2024-03-03, 2024-03-04, 2024-03-05, 2024-03-06,
        2024-03-07, 2024-03-08, 2024-03-09, 2024-03-10, 2024-03-11]
  sales:     [120, 135, 128, 150, 162, 158, 141, 149, 170, 166, "?"]
  optimist:  [131, 144, 141, 159, 175, 167, 153, 158, 183, 175, 172]
  pessimist: [113, 126, 122, 141, 156, 149, 135, 141, 163, 157, 153]
  yesterday: ["?", 120, 135, 128, 150, 162, 158, 141, 149, 170, 166]
target: sales
index: day
expect:
  - best_loss == 594 and regret < 0 and forecasts[0].index == '2024-03-11'
