"""Speed as a ratio to a peer or baseline in the same run, with correctness beside it."""
