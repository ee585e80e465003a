"""`gtml run`: many specs and sweeps, and all that a batch reads from flags and writes."""
