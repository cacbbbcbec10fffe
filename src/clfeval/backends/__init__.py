"""Summaries from batches, Dask and Spark."""
