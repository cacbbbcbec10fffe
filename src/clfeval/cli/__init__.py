"""The clfeval command."""
