"""Results by segment, and the gaps between segments."""
