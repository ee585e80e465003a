"""Files and text to labelled arrays, numbers and functions."""
