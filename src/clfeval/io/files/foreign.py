"""Formats that are not read, but are known well enough to be named with a remedy."""

import re
from collections.abc import Sequence

from clfeval.core.errors import InputError

SIGNATURE_BYTES = 64

_FROM_R = "Save the data frame from R with write.csv() or arrow::write_parquet()"
_EXPORT = "Export the table as CSV or Parquet"
_UNPACK = "Unpack it, or compress it with gzip, bzip2 or xz"
_SIGNATURES = [
    (rb"X\n\0\0\0[\x02\x03]|B\n[\x02\x03]\0\0\0", "an RDS file", _FROM_R),
    (rb"A\r?\n(2\r?\n\d{6}\r?\n131840|3\r?\n\d{6}\r?\n197888)\r?\n", "an RDS file", _FROM_R),
    (rb"RD[XAB][23]\r?\n[XAB]\r?\n", "an RData file", _FROM_R),
    (rb"\$FL[23]@\(#\)", "an SPSS file", "Save it from SPSS as CSV"),
    (rb"<stata_dta>|[q-s][\x01\x02]\x01\0", "a Stata file", "Save it with export delimited"),
    (rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB", "a SAS file", "Save it with PROC EXPORT"),
    (rb"MATLAB \d\.\d MAT-file", "a MATLAB file", "Save the table as CSV with writetable()"),
    (rb"\x89HDF\r\n", "an HDF5 file", _EXPORT),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb".{8}DUCK.\0\0\0", "a DuckDB database", _EXPORT),
    (rb"Obj\x01", "an Avro file", _EXPORT),
    (rb"ORC.{0,16}[\x01-\x08]", "an ORC file", _EXPORT),
    (rb"FEA1\0", "a Feather 1 file", "Save it as Feather 2 or Parquet"),
    (rb"\x80[\x02-\x05]", "a Python pickle", _EXPORT),
    (rb"\x28\xb5\x2f\xfd", "compressed with Zstandard", _UNPACK),
    (rb"\x04\x22\x4d\x18", "compressed with LZ4", _UNPACK),
    (rb"7z\xbc\xaf\x27\x1c", "a 7-Zip archive", _UNPACK),
    (rb"%PDF-\d", "a PDF document", _EXPORT),
]
_ARFF = re.compile(rb"(?:\s++|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)

_ORANGE_TYPES = {"continuous", "discrete", "string", "time", "c", "d", "s", "t"}
_ORANGE_ROLES = {"class", "meta", "ignore", "weight", "c", "m", "i", "w"}


def refuse_by_signature(start: bytes, name: str) -> None:
    """Refuse a file whose first bytes, once decompressed, are those of another format."""
    for signature, kind, remedy in _SIGNATURES:
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"{name} is {kind}, not in a format that clfeval reads. {remedy}")


def refuse_foreign_text(head: bytes, name: str) -> None:
    """Refuse text that would pass for a table, with its declarations taken for rows."""
    if _ARFF.match(head):
        raise InputError(
            f"{name} is an ARFF file, not in a format that clfeval reads. Save it from Weka as CSV"
        )
    lines = head[: 1 << 20].decode(errors="replace").splitlines()[:4]
    separator = "\t" if "\t" in lines[0] else ","
    refuse_orange([line.split(separator) for line in lines], name)


def refuse_orange(rows: Sequence[Sequence[str]], name: str) -> None:
    """Orange writes a row of types and a row of roles below the names."""
    if len(rows) < 4:
        return
    types, flags, first = ([cell.strip(' "') for cell in row] for row in rows[1:4])
    roles = {word for cell in flags for word in cell.split() if "=" not in word}
    # In place of its type, a discrete column may list its values.
    listed = {
        kind
        for kind, value in zip(types, first, strict=False)
        if " " in kind and value.replace(" ", "\\") in [*kind.replace("\\ ", "\\").split(), "?", ""]
    }
    fits = any(types) and set(types) <= _ORANGE_TYPES | listed | {""} and roles <= _ORANGE_ROLES
    # Letters alone could be labels.
    if fits and ({"continuous", "discrete"} & set(types) or {"class", "meta"} & roles):
        raise InputError(
            f"{name} is an Orange file: its second and third rows give types and roles, not data. "
            "Remove those two rows, or save it from Orange without type annotations"
        )
