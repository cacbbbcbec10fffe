"""How well scores order the rows: curves, and charts against the score."""
