"""Boosting: the examples are the actions, and a weak learner replies to their weights."""
