"""`load()`: a JSON result, opened again."""

import json
import os
from pathlib import Path

from clfeval.analyses.stored.reading import read_result
from clfeval.api.evaluation import Evaluation
from clfeval.core.errors import InputError
from clfeval.core.forks import needs_polars
from clfeval.report.json_result import FORMAT

_REMEDY = "Give a file that to_json() or --json wrote"


@needs_polars
def load(path: str | os.PathLike[str]) -> Evaluation:
    """Open a JSON result.

    Parameters
    ----------
    path : str or path
        A file that `Evaluation.to_json` or the command's `--json` wrote.

    Returns
    -------
    Evaluation
        It has the stored metrics, comparisons and gaps, and can be checked and written again. The
        file holds no rows, so whatever needs them, such as a curve, raises an `InputError`.

    Raises
    ------
    InputError
        If the file cannot be read, is not a result, is damaged or has an unknown format.

    Examples
    --------
    >>> from clfeval import evaluate, load
    >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
    >>> text = ev.to_json("result.json")
    >>> load("result.json")["roc_auc"].value
    0.75
    """
    file = Path(path).expanduser()
    try:
        entries = json.loads(file.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path!s:.200}: {error.strerror}. {_REMEDY}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}. {_REMEDY}") from error
    if not isinstance(entries, dict) or not entries.keys() >= {"format", "metrics"}:
        raise InputError(
            f"{path} is not a result of clfeval. {_REMEDY}; for a calibrator, use load_calibrator()"
        )
    if entries["format"] != FORMAT:
        raise InputError(
            f"{path} has the format {entries['format']!r}, and this clfeval reads {FORMAT}. "
            "Upgrade clfeval"
        )
    try:
        context, included = read_result(entries)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged or incomplete: {error!r}. {_REMEDY}") from error
    return Evaluation(context, included=included, input_paths={file.resolve()})
