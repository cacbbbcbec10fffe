"""Logistic, isotonic and smooth fits, for metrics and calibrators alike."""
