"""The backend of a stored result, which has no rows."""

from typing import NoReturn

from clfeval.core.errors import NeedsRowsError
from clfeval.core.schema import Schema
from clfeval.inference.backend import Backend


def refuse(*_: object) -> NoReturn:
    raise NeedsRowsError(
        "This needs the rows, and a stored result has only their metrics and tables. "
        "Evaluate the data again"
    )


class StoredBackend(Backend):
    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    @property
    def table(self) -> NoReturn:
        refuse()

    ranking = means = local_labels = fetch_rows = refuse  # type: ignore[assignment]

    def segment(self, *_: object) -> "StoredBackend":
        return self
