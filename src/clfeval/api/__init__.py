"""The public calls: `evaluate()`, its result, `Accumulator` and `load()`."""
