"""The jobs that have a target of their own."""

from functools import partial

import numpy as np
import pandas as pd
import sklearn.metrics

import clfeval
from benchmarks import data, peers
from benchmarks.measuring import Job

SIZES = [1000, 50_000, 100_000, 1_000_000, 10_000_000]
PEER, COMPARABLE = "scikit-learn", True


def calls(rows: int, rng: np.random.Generator) -> dict[str, Job]:
    truth, score = data.binary(rows, rng)
    weight, predicted = rng.random(rows), (score >= 0.5).astype(np.int64)
    found = {}

    def add(name, rust, must, *args, task="", **options):
        """Scikit-learn is among the peers for its value, and in case it is the fastest."""
        if rows in must:
            others = rust(*args, *options.values()) if rust else {}
            if original := getattr(sklearn.metrics, name, None):
                others[PEER] = partial(original, *args, **options)
            ours = partial(getattr(clfeval, name), *args, **options)
            found[f"`{name}`{task}"] = Job(ours, others, must[rows])

    large = 10_000_000
    add("roc_auc_score", peers.roc_auc, {1000: 1, 100_000: 2.5, large: 4}, truth, score)
    add("average_precision_score", peers.average_precision, {100_000: 2.5, large: 4}, truth, score)
    add("ks_statistic", peers.ks, {large: 4}, truth, score)
    weighted = {"task": ", weighted", "sample_weight": weight}
    add("roc_auc_score", peers.weighted_roc_auc, {large: 2}, truth, score, **weighted)
    add("f1_score", peers.f1, {large: 2}, truth, predicted)
    add("confusion_matrix", peers.confusion_matrix, {large: 2}, truth, predicted)
    add("log_loss", peers.log_loss, {large: 2.5}, truth, score)
    add("brier_score_loss", peers.brier, {large: 2}, truth, score)
    add("brier_score_loss", peers.brier, {large: 2}, truth == 1, score, task=", bool labels")
    if rows == 50_000:
        many, task = data.multiclass(rows, 100, rng), ", 100 classes against the rest"
        add("roc_auc_score", None, {rows: 8}, *many, task=task, multi_class="ovr")
    if rows == 100_000:
        found["Bootstrap AUC, 1,000 resamples"] = Job(
            lambda: clfeval.evaluate(truth=truth, score=score, intervals="bootstrap")["auc"],
            peers.bootstrap_auc(truth, score),
            15,
            comparable=False,
        )
    if rows == 1_000_000:
        names = np.array([f"class {number}" for number in range(10)])
        texts = [names[each] for each in data.labels(rows, 10, rng)]
        add("f1_score", None, {rows: 6}, *texts, task=", macro, text labels", average="macro")
        frame = pd.DataFrame({"y": truth, "p": score, "g": rng.integers(3000, size=rows)})
        found["AUC with intervals, 3,000 segments"] = Job(
            lambda: _by_segment(frame), {"pandas and scikit-learn": lambda: _grouped(frame)}, 10
        )
    if rows == large:
        add(
            "classification_report",
            None,
            {rows: 40},
            *data.labels(rows, 10, rng),
            task=", 10 classes",
        )
        found["Default `evaluate()`"] = Job(
            lambda: _every_metric(truth, score),
            {"scikit-learn's AUC alone": partial(sklearn.metrics.roc_auc_score, truth, score)},
            2,
        )
    return found


def _every_metric(truth, score):
    ev = clfeval.evaluate(truth=truth, score=score)
    ev.metrics()
    return ev["roc_auc"].value


def _by_segment(frame):
    table = clfeval.evaluate(frame, truth="y", score="p", by="g", metrics="auc").metrics()
    return table["value"].to_numpy()[1:]


def _grouped(frame):
    areas = frame.groupby("g").apply(lambda part: sklearn.metrics.roc_auc_score(part.y, part.p))
    return areas.to_numpy()
