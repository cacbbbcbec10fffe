"""Where two tables differ by more than rounding. A table is a dict of columns."""

import numpy as np

from tests.differential.definitions import FITTED, SIZES

KEYS = ("model", "segment", "class", "metric", "truth", "predicted", "grade")
SCORES = ("threshold", "min_score", "max_score")
WEIGHTS = (*SIZES, "rows", "reference_rows", "positives", "negatives", "defaults")
FIGURES = ("value", "difference", "gap", "low", "high", "std_error")
# These come from a square root, which turns a rounding of 1e-16 into one of 1e-8.
UNCERTAINTY = ("low", "high", "std_error", "p_value", "p_holm")


def as_arrays(table):
    """With missing text as None, which pandas gives as NaN."""
    arrays = {}
    for name, values in table.items():
        array = np.asarray(values)
        if array.dtype.kind in "OU" and name not in SCORES:
            array = np.array([v if isinstance(v, str) else None for v in array.tolist()], object)
        arrays[name] = array
    return arrays


def rows_where(table, kept):
    return {name: values[kept] for name, values in table.items()}


def without(table, *names):
    return {name: values for name, values in table.items() if name not in names}


def _aligned(table, keys):
    """In the order of the keys; rows with the same keys stay in their order."""
    if not keys:
        return table
    return rows_where(table, np.lexsort([table[key].astype(str) for key in keys]))


def differences(actual, expected, case):
    """A line for each of the expected columns that differs."""
    if actual is None or expected is None:
        return (
            [] if actual is expected else [f"refused {actual is None}, expected {expected is None}"]
        )
    if lacking := expected.keys() - actual.keys():
        return [f"no columns {lacking}"]
    sizes = [len(next(iter(table.values()))) for table in (actual, expected)]
    if sizes[0] != sizes[1]:
        return [f"{sizes[0]} rows, expected {sizes[1]}"]
    keys = [key for key in KEYS if key in expected and expected[key].dtype == object]
    actual, expected = _aligned(actual, keys), _aligned(expected, keys)
    lines = []
    for name in expected:
        wrong = np.flatnonzero(~_agree(name, actual[name], expected, case))
        if len(wrong):
            row = wrong[0]
            place = ", ".join(f"{key} {expected[key][row]}" for key in keys)
            metrics = sorted(set(expected["metric"][wrong])) if "metric" in expected else ""
            lines.append(
                f"{name} is {actual[name][row]!s}, expected {expected[name][row]!s} "
                f"(row {row}, {place}); {len(wrong)} of {sizes[0]} rows differ {metrics}"
            )
    return lines


def _agree(name, actual, table, case):
    expected = table[name]
    if name in SCORES:
        return _same_scores(actual, expected, case)
    if object in (actual.dtype, expected.dtype):
        return np.asarray(actual == expected)
    slack = np.full(len(expected), 1e-6 if name in UNCERTAINTY else 1e-9)
    relative = np.full(len(expected), 1e-6 if name in UNCERTAINTY else 1e-8)
    # The last of many weights is what remains of their sum, and holds the rounding of them all.
    relative += 1e-12 * len(case)
    is_weight = np.full(len(expected), name in WEIGHTS)
    if "metric" in table and name in FIGURES:
        is_weight = np.isin(table["metric"], SIZES)
        # A fit stops once its steps are small.
        fitted = np.isin(table["metric"], FITTED)
        slack[fitted] = relative[fitted] = 1e-5
        slack[table["metric"] == "ks_threshold"] = 1e-9 if case.score_kind == "logit" else 0
    slack[is_weight] *= case.mass.mean()
    with np.errstate(all="ignore"):
        close = np.abs(actual - expected) <= slack + relative * np.abs(expected)
    return (
        (close & np.isfinite(expected))
        | (actual == expected)
        | (np.isnan(actual) & np.isnan(expected))
    )


def _same_scores(actual, expected, case):
    """To the last bit, unless they went through a sigmoid or a softmax."""
    if case.score_kind == "logit" and expected.dtype == float:
        return np.isclose(actual.astype(float), expected, rtol=1e-10, atol=1e-10, equal_nan=True)
    if expected.dtype.kind == actual.dtype.kind == "f":
        # float32's 0.7 may be shown as the 0.7 that rounds to it.
        return actual.astype(expected.dtype) == expected
    return np.asarray(actual.astype(object) == expected.astype(object))
