"""`gtml run`: which runs there are, where they are carried out, and what they add up to."""
