"""Two-player zero-sum games. A matrix holds the losses of the row player."""
