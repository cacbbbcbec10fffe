"""Rules that a result must meet."""
