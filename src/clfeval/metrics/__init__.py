"""Formulas and their declarations, a file per family."""
