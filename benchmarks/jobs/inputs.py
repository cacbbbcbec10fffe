"""AUC and F1 on each kind of input. The Rust peers get the same values, in their own types."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import sklearn.metrics
from scipy.special import logit

import clfeval
from benchmarks import data, peers
from benchmarks.measuring import Job

PEER, COMPARABLE = "scikit-learn", True


def _label_kinds(codes):
    text = np.array(["no", "yes"])[codes]
    return {
        "bool labels": codes.astype(bool),
        "lists": codes.tolist(),
        "pandas": pd.Series(codes),
        "Polars": pl.Series(codes),
        "NumPy text": text,
        "pandas text": pd.Series(text),
        "pandas categorical": pd.Series(text, dtype="category"),
        "Polars text": pl.Series(text),
    }


def calls(rows: int, rng: np.random.Generator) -> dict[str, Job]:
    truth, score = data.binary(rows, rng)
    order = score.argsort()
    scores = {
        "0.1% positives": data.binary(rows, rng, 0.001),
        "20 grades": (truth, np.floor(score * 20) / 20),
        "float32": (truth, score.astype(np.float32)),
        "logits": (truth, logit(score)),
        "integer points": (truth, (600 + 40 * logit(score)).astype(np.int64)),
        "sorted rows": (truth[order], score[order]),
    }
    found = {}
    for kind, (labels, values) in scores.items():
        theirs = values if values.dtype.kind == "f" else values.astype(np.float64)
        found[f"`roc_auc_score`, {kind}"] = Job(
            partial(clfeval.roc_auc_score, labels, values), peers.roc_auc(labels, theirs)
        )

    def add(name, kind, *args, **options):
        homes = (clfeval, sklearn.metrics)
        found[f"`{name}`, {kind}"] = Job(
            *(partial(getattr(home, name), *args, **options) for home in homes), 3
        )

    predicted = _label_kinds((score >= 0.5).astype(np.int64))
    containers = {"lists": np.ndarray.tolist, "pandas": pd.Series, "Polars": pl.Series}
    for kind, labels in _label_kinds(truth).items():
        add("roc_auc_score", kind, labels, containers.get(kind.split()[0], np.asarray)(score))
        add("f1_score", kind, labels, predicted[kind], average="macro")
    for classes in (100, 1000):
        add("f1_score", f"{classes:,} classes", *data.labels(rows, classes, rng), average="macro")
    return found
