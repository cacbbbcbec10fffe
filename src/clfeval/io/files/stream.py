"""A file's text as blocks of whole UTF-8 lines, whatever its compression and encoding."""

import codecs
import importlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

BLOCK_BYTES = 1 << 22

_COMPRESSORS = {rb"\x1f\x8b": "gzip", rb"BZh[1-9](1AY&|\x17rE8)": "bz2", rb"\xfd7zXZ": "lzma"}
# In order of preference: text that is valid UTF-8 is hardly ever anything else.
_ENCODINGS = ["utf_16", "utf_8", "cp1252"]


def first_bytes(path: Path) -> bytes:
    """Enough of a file's start, as stored, to hold its format's magic number."""
    with path.open("rb") as stream:
        return stream.read(8)


def open_bytes(path: Path) -> IO[bytes]:
    """The file's bytes, decompressed."""
    start = first_bytes(path)
    for magic, module in _COMPRESSORS.items():
        if re.match(magic, start):
            return importlib.import_module(module).open(path)  # type: ignore[no-any-return]
    return path.open("rb")


def line_blocks(path: Path) -> Iterator[bytes]:
    """Blocks that each end with a line end. Blank lines at the end of the file are left out."""
    held: list[bytes] = []
    for text, is_last in _as_utf8(path):
        held.append(text)
        if is_last or not (b"\n" in text or b"\r" in text):
            continue
        # Blank lines wait for the next block, since only then are they known not to be last.
        block = b"".join(held)
        end = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
        while end and block[end - 1] in b"\r\n ":
            end -= 1
        cut = _after_line(block, end) if end else 0
        held = [block[cut:]]
        if cut:
            yield block[:cut]
    # Old Windows programs end a file with Ctrl-Z.
    block = b"".join(held).rstrip(b"\x1a") + b"\n"
    if end := len(block.rstrip(b"\r\n ")):
        yield block[: _after_line(block, end)]


def is_plain_utf8(path: Path) -> bool:
    """Whether the text is UTF-8 without a byte-order mark."""
    with open_bytes(path) as stream:
        return all(stream.read(len(text)) == text for text, _ in _as_utf8(path))


def _after_line(block: bytes, index: int) -> int:
    while block[index] not in b"\r\n":
        index += 1
    return index + (2 if block[index : index + 2] == b"\r\n" else 1)


def _as_utf8(path: Path) -> Iterator[tuple[bytes, bool]]:
    """Chunks of the text in UTF-8, each with whether it is the last."""
    decoder = None
    with open_bytes(path) as stream:
        while raw := stream.read(BLOCK_BYTES):
            if decoder is None and raw.isascii():
                yield raw, len(raw) < BLOCK_BYTES
                continue
            while raw[-1] > 127 and (more := stream.read(2)):
                raw += more
            if decoder is None:
                # Escapes keep two damaged labels apart, where U+FFFD would merge them.
                decoder = codecs.getincrementaldecoder(_encoding(raw))("backslashreplace")
            is_last = len(raw) < BLOCK_BYTES
            yield decoder.decode(raw, is_last).replace("\ufeff", "").encode(), is_last


def _encoding(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=99, preemptive_behaviour=False)
    return min((match.encoding for match in matches), key=_ENCODINGS.index, default="utf_8")
