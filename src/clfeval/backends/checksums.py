"""Checksums, which show whether a partition that an engine computed again holds the same rows."""

import zlib

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.errors import InputError
from clfeval.io.batches.batch import Batch

CHANGED_ROWS = (
    "A lost partition was computed again and held other rows than before, so the figures would "
    "mix two samples. The dataframe is not deterministic, or its source has changed. Write it to "
    "Parquet and evaluate what you wrote"
)

# 2**64 over the golden ratio. It is odd, so multiplying by it loses no bit.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# The hashes of this many rows stay in the cache.
_BLOCK_ROWS = 1 << 15


def checksum(batch: Batch | None) -> int:
    """The sum of a hash of each row. A shuffle may deliver the same rows in any order."""
    if batch is None:
        return 0
    # Labels are hashed by value, since one code stands for other labels in other batches.
    label_hashes = [
        np.array([zlib.crc32(ascii(label).encode()) for label in labels.classes.tolist()])
        for labels in batch.labels
    ]
    tables = batch.numbers if batch.counts is None else [*batch.numbers, batch.counts]
    total = 0
    for start in range(0, batch.size, _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        columns = [
            lookup[labels.codes[block]]
            for lookup, labels in zip(label_hashes, batch.labels, strict=True)
        ]
        hashes = np.ones(len(columns[0]), np.uint64)
        for table in tables:
            columns.extend(table[block].reshape(len(hashes), -1).T)
        for column in columns:
            hashes ^= _bits(column)
            _scramble(hashes)
        _scramble(hashes)
        total += int(hashes.sum())
    return total


def check_unchanged(first: int | None, now: int) -> None:
    """Refuse a partition whose checksum is not the one that it had when it was first read."""
    if first != now:
        raise InputError(CHANGED_ROWS)


def _bits(column: Array) -> Array:
    if column.itemsize > 8:
        column = column.astype(np.float64)
    return column.view(f"u{column.itemsize}")


def _scramble(hashes: Array) -> None:
    hashes *= _MULTIPLIER
    hashes ^= hashes >> np.uint64(32)
