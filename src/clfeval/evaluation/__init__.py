"""evaluate() and its result."""
