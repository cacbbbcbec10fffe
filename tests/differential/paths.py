"""Hand a case to clfeval: in each container, and by each path."""

import pickle
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import clfeval
from tests.differential.drawing import pick

NULLABLE = {pa.bool_(): pd.BooleanDtype()} | {
    pa.from_numpy_dtype(np.dtype(name.lower())): pd.api.types.pandas_dtype(name)
    for name in ("Int8", "UInt8", "Int32", "Int64", "UInt64")
}


@contextmanager
def lowered_limits(rng, rows):
    """Make a few rows take the paths of very many. Only this function knows clfeval's insides."""
    from clfeval.backends import files, partitions

    limits = pick(rng, [{}, {"two_pass": 0}, {"held": 40, "kept": 400, "two_pass": 0}])
    limits["range"] = max(128, rows)
    batch_rows = rows // pick(rng, [1, 2, 3]) + 1
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("clfeval.io.files.file_frame._SMALL_FILES", 0)
        patch.setattr(files, "MOST_LOADED_BYTES", 0)
        patch.setattr(files, "_batch_rows", lambda _: batch_rows)
        for module in (files, partitions):
            patch.setattr(module, "LIMITS", module.LIMITS._replace(**limits))
        yield


def options(case, metrics):
    """The keywords of `evaluate()` other than the columns."""
    chosen = {"metrics": metrics, "resamples": 20}
    if any(model.scores is not None for model in case.models):
        chosen |= {"threshold": case.threshold, "direction": "lower" if case.lower else "higher"}
        chosen["score_kind"] = case.score_kind if case.states_kind else None
    if case.states_classes:
        chosen["classes"] = case.labels
    if case.task == "binary" and case.labels[1] != 1:
        chosen["positive"] = case.labels[1]
    if case.nulls:
        chosen["missing"] = "drop"
    return chosen


def _arrays(case):
    """Each input's values by name. With a column for each class, they have two dimensions."""

    def spelled(coded):
        if case.task == "multilabel":
            return coded.astype(np.int8)
        return np.array(case.labels)[coded.astype(int)]

    arrays = {"truth": spelled(case.truth), **case.groupings}
    if case.one_hot:
        arrays["truth"] = np.eye(len(case.labels), dtype=np.int8)[case.truth]
    arrays |= {name: getattr(case, name) for name in ("weight", "count", "cluster")}
    for model in case.models:
        arrays[model.name] = model.scores
        if model.predictions is not None:
            arrays[f"{model.name}says"] = spelled(model.predictions)
    return {name: values for name, values in arrays.items() if values is not None}


def _keywords(case, inputs, class_scores=False):
    """The keywords for the columns, from each input's values or column names."""
    scores = {m.name: inputs[m.name] for m in case.models if m.scores is not None}
    predictions = {
        m.name: inputs[f"{m.name}says"] for m in case.models if m.predictions is not None
    }
    keywords = {name: inputs.get(name) for name in ("truth", "weight", "count", "cluster")}
    keywords["class_scores" if class_scores else "score"] = scores or None
    keywords["prediction"] = predictions or None
    keywords["by"] = {name: inputs[name] for name in case.groupings} or None
    return {name: value for name, value in keywords.items() if value is not None}


def _with_gaps(values, withheld):
    if withheld is None:
        return values
    floating = values.dtype.kind == "f"
    values = values.copy() if floating else values.astype(object)
    values.reshape(len(values), values[0:1].size or 1)[withheld, -1] = np.nan if floating else None
    return values


def _table(case):
    """The rows in Arrow, and the keywords that name its columns."""
    columns, names = {}, {}
    for name, values in _arrays(case).items():
        withheld = case.nulls.get(name)
        if values.ndim == 1:
            names[name], columns[name] = name, pa.array(values, mask=withheld)
            continue
        prefix = "" if name == "truth" else f"{name}_"
        names[name] = [prefix + class_ for class_ in case.classes]
        for k, column in enumerate(names[name]):
            columns[column] = pa.array(values[:, k].copy(), mask=withheld if k == 1 else None)
    keywords = _keywords(case, names, class_scores=case.task != "binary")
    if case.groupings:
        keywords["by"] = list(case.groupings)
    return pa.table(columns), keywords


def contained(case, container, folder=None):
    """The data and the keywords for its columns."""
    if container in ("numpy", "lists"):
        arrays = {k: _with_gaps(v, case.nulls.get(k)) for k, v in _arrays(case).items()}
        if container == "lists":
            arrays = {name: values.tolist() for name, values in arrays.items()}
        return None, _keywords(case, arrays)
    table, keywords = _table(case)
    if container == "arrow":
        return table, keywords
    if container == "pandas":
        return table.to_pandas(types_mapper=NULLABLE.get if case.nulls else None), keywords
    frame = pl.from_arrow(table)
    if container == "polars":
        return frame, keywords
    path = folder / f"rows.{container}"
    getattr(frame, f"write_{container}")(path)
    return path, keywords


def in_memory(case, metrics, folder=None):
    data, columns = contained(case, case.container, folder)
    return clfeval.evaluate(data, **columns, **options(case, metrics))


def _uneven_parts(rng, case):
    """The rows in another order, cut anywhere. Sorted by the truth, a part lacks classes."""
    order = rng.permutation(len(case))
    if rng.random() < 0.4:
        order = np.argsort(case.truth.reshape(len(case), -1)[:, 0], kind="stable")
    cuts = np.unique([0, *rng.integers(len(case), size=rng.integers(1, 4)), len(case)])
    return [case.take(order[start:stop]) for start, stop in pairwise(cuts)]


def _accumulated(case, parts, metrics):
    container = "polars" if case.container in ("csv", "parquet") else case.container
    one, other = (clfeval.Accumulator(**options(case, metrics)) for _ in range(2))
    for number, part in enumerate(parts):
        data, columns = contained(part, container)
        (other if number % 2 else one).update(data, **columns)
    return one.merge(pickle.loads(pickle.dumps(other))).result()


@contextmanager
def by_other_path(rng, case, metrics, folder):
    """The evaluation by the case's own path, which can be asked until the block ends."""
    parts = _uneven_parts(rng, case)
    if case.path == "accumulator":
        yield _accumulated(case, parts, metrics)
        return
    keywords = _table(case)[1] | options(case, metrics)
    with lowered_limits(rng, len(case)):
        if case.path == "dask":
            import dask
            import dask.dataframe as dd

            frames = [contained(part, "pandas")[0] for part in parts]
            with dask.config.set(scheduler="synchronous"):
                data = dd.from_delayed(list(map(dask.delayed, frames)), frames[0].head(0))
                yield clfeval.evaluate(data, **keywords)
            return
        frames = [contained(part, "polars")[0] for part in parts]
        if case.path == "lazy batches":
            yield clfeval.evaluate(pl.concat([frame.lazy() for frame in frames]), **keywords)
            return
        suffix, data = case.path.split()[0], folder / "parts"
        data.mkdir()
        for number, frame in enumerate(frames):
            getattr(frame, f"write_{suffix}")(data / f"part-{number}.{suffix}")
        yield clfeval.evaluate(data, **keywords)
