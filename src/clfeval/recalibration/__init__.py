"""Maps from scores to better probabilities."""
