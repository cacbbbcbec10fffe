"""Rows that arrive a batch at a time: each is profiled, and then all are encoded alike."""
