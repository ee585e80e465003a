"""Arrays in, arrays out: the mathematics, usable as a library."""
