"""Counts, Ranking and Mean: rows are read once, and the hot loops live here."""
