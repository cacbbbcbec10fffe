"""A job beside the same job at ten times the size. A ratio near 10 is linear growth."""

from functools import partial

import numpy as np

import clfeval
from benchmarks import data

SIZES = [100_000]
PEER = "ten times as many"


def _everything(**options):
    ev = clfeval.evaluate(**options)
    return ev.metrics(), ev.compare(), ev.gaps()


def calls(rows: int, rng: np.random.Generator):
    truth, score = data.binary(rows, rng, 0.3)

    def of_rows(size, designed=False):
        own = dict(zip(("truth", "score"), data.binary(size, rng, 0.3), strict=True))
        design = {"weight": rng.random(size), "cluster": rng.integers(size // 5, size=size)}
        return own | (design if designed else {})

    def of_scores(classes):
        return dict(zip(("truth", "score"), data.multiclass(rows // 10, classes, rng), strict=True))

    def of_labels(classes):
        return dict(zip(("truth", "prediction"), data.labels(rows, classes, rng), strict=True))

    def of_segments(segments):
        return {"truth": truth, "score": score, "by": rng.integers(segments, size=rows)}

    def of_models(models):
        noisy = {str(k): score * rng.uniform(0.8, 1, rows) for k in range(models)}
        return {"truth": truth, "score": noisy}

    jobs = {
        "Rows": (of_rows, rows),
        "Rows, with weights and clusters": (partial(of_rows, designed=True), rows),
        "50 classes of scores, on a tenth of the rows": (of_scores, 50),
        "2,000 classes of labels": (of_labels, 2000),
        "10 segments": (of_segments, 10),
        "500 segments": (of_segments, 500),
        "3 models": (of_models, 3),
    }
    return {
        name: tuple(partial(_everything, **make(times * size)) for times in (1, 10))
        for name, (make, size) in jobs.items()
    }
