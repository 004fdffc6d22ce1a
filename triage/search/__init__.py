"""Pure strategies: the results so far in, the next cells or an answer out."""
