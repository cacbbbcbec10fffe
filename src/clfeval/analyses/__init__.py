"""Curves, thresholds, gains, stability and calibration tables."""
