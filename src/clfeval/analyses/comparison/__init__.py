"""Each model against the baseline, on the same rows."""
