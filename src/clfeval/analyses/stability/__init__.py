"""How far scores have moved from those of a reference."""
