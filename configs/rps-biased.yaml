# The minimax strategy draws against anyone; a learner does better. Against too much
# rock, hedge moves its weight to paper, and its regret per round falls toward 0.
command: mw
title: Hedge against a player who favours rock
losses:
  - [1/2, 1, 0]
  - [0, 1/2, 1]
  - [1, 0, 1/2]
rows: [rock, paper, scissors]
columns: [rock, paper, scissors]
opponent: {rock: 1/2, paper: 1/4, scissors: 1/4}
rounds: 1000
expect:
  - best_action == 'paper' and best_loss == 375 and weights.paper > 0.99
