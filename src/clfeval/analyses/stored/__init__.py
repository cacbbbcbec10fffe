"""A JSON result as an evaluation without its rows."""
