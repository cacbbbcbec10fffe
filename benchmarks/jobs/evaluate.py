"""Each option and table of evaluate(), beside a pandas and scikit-learn script.

The scripts give a few of the values and, unless the job is about them, no intervals.
"""

import io

import numpy as np
import pandas as pd
import sklearn.metrics as sk
from scipy import stats

import clfeval
from benchmarks import data
from benchmarks.measuring import Job

RESAMPLES = 200
# Rows at which a script that loops in Python takes a few seconds.
BOOTSTRAP_ROWS = 50_000


def _usual(truth, score, weight=None):
    scored = (sk.roc_auc_score, sk.average_precision_score, sk.brier_score_loss, sk.log_loss)
    found = [each(truth, score, sample_weight=weight) for each in scored]
    return found, sk.classification_report(truth, score >= 0.5, sample_weight=weight)


def _usual_classes(truth, scores):
    return (
        sk.roc_auc_score(truth, scores, multi_class="ovr"),
        sk.average_precision_score(truth, scores),
        sk.log_loss(truth, scores),
        sk.classification_report(truth, scores.argmax(axis=1)),
    )


def _usual_labels(truth, scores):
    areas = sk.roc_auc_score(truth, scores), sk.average_precision_score(truth, scores)
    return areas, sk.classification_report(truth, scores >= 0.5)


def _placements(truth, score):
    ranks, positive = stats.rankdata(score), truth == 1
    return [
        (ranks[own] - stats.rankdata(score[own])) / (~own).sum() for own in (positive, ~positive)
    ]


def _delong(truth, first, second):
    gaps = [a - b for a, b in zip(*(_placements(truth, s) for s in (first, second)), strict=True)]
    return gaps[0].mean(), np.sqrt(sum(each.var(ddof=1) / len(each) for each in gaps))


def _bootstrap(metric, truth, values, cluster=None):
    rng = np.random.default_rng(0)
    units = np.arange(len(truth)) if cluster is None else cluster
    draws = (rng.poisson(1, units.max() + 1)[units] for _ in range(RESAMPLES))
    return np.percentile([metric(truth, values, sample_weight=w) for w in draws], [2.5, 97.5])


def _by_segment(truth, score, segment):
    def each(part):
        if part.y.nunique() < 2:
            return None
        return sk.roc_auc_score(part.y, part.p), sk.f1_score(part.y, part.p >= 0.5)

    return pd.DataFrame({"y": truth, "p": score}).groupby(segment).apply(each)


def calls(rows: int, rng: np.random.Generator) -> dict[str, Job]:
    truth, score = data.binary(rows, rng, 0.3)
    other = np.clip(score + rng.normal(0, 0.1, rows), 0.001, 0.999)
    weight, count = rng.random(rows), rng.integers(1, 5, rows)
    cluster, predicted = rng.integers(rows // 5, size=rows), (score >= 0.5).astype(np.int64)
    found = {}

    def ours(**options):
        return clfeval.evaluate(**{"truth": truth, "score": score, **options})

    def add(name, script, then=lambda ev: ev.metrics(), **options):
        found[name] = Job(lambda: then(ours(**options)), script)

    add("Defaults", lambda: _usual(truth, score))
    add("Defaults, printed", lambda: _usual(truth, score), str)
    add("`to_json`", lambda: _usual(truth, score), lambda ev: ev.to_json())
    add("`intervals='none'`", lambda: _usual(truth, score), intervals="none")
    add("`metrics='auc'`", lambda: sk.roc_auc_score(truth, score), metrics="auc")
    found["One metric from a default `evaluate()`"] = Job(
        lambda: ours()["auc"],
        {"the same with `metrics=`": lambda: ours(metrics="auc")["auc"]},
        0.67,
    )
    add("`weight`", lambda: _usual(truth, score, weight), weight=weight)
    add("`count`", lambda: _usual(truth, score, count), count=count)
    add("`cluster`", lambda: _usual(truth, score), cluster=cluster)
    graded = (np.floor(score * 20) + 0.5) / 20
    add("20 grades", lambda: _usual(truth, graded), score=graded)
    rare = data.binary(rows, rng, 0.001)
    add("0.1% positives", lambda: _usual(*rare), truth=rare[0], score=rare[1])
    logits = np.log(score / (1 - score))
    add(
        "Logits", lambda: _usual(truth, 1 / (1 + np.exp(-logits))), score=logits, score_kind="logit"
    )
    report = {"score": None, "prediction": predicted}
    add("`prediction`", lambda: sk.classification_report(truth, predicted), **report)
    both = {"a": score, "b": other}
    add("Two models", lambda: [_usual(truth, each) for each in both.values()], score=both)
    add(
        "`compare('auc')`",
        lambda: _delong(truth, score, other),
        lambda ev: ev.compare("auc"),
        score=both,
        metrics=[],
    )
    for segments in (10, min(10_000, rows // 20)):
        by = rng.integers(segments, size=rows)
        name = "10 segments" if segments == 10 else "50 / 10,000 segments"

        def script(by=by):
            return _by_segment(truth, score, by)

        add(f"{name}, AUC and F1", script, by=by, metrics=["auc", "f1"])
        add(f"{name}, every metric", script, by=by)
        add(f"{name}, `gaps()`", script, lambda ev: ev.gaps(["auc", "f1"]), by=by, metrics=[])

    few = slice(BOOTSTRAP_ROWS)
    small = {"truth": truth[few], "score": score[few], "resamples": RESAMPLES}
    limit = f", at most {BOOTSTRAP_ROWS:,} rows"
    for name, metric, values, options in (
        ("Bootstrap F1", sk.f1_score, predicted, {"metrics": "f1"}),
        ("Bootstrap AP", sk.average_precision_score, score, {"metrics": "ap"}),
        ("BCa AUC", sk.roc_auc_score, score, {"metrics": "auc", "intervals": "bca"}),
        ("Clustered bootstrap AUC", sk.roc_auc_score, score, {"metrics": "auc"}),
    ):
        units = cluster[few] if name.startswith("Clustered") else None
        add(
            name + limit,
            lambda m=metric, v=values, u=units: _bootstrap(m, truth[few], v[few], u),
            **{**small, "intervals": "bootstrap", "cluster": units, **options},
        )

    for kind, script in (("roc", sk.roc_curve), ("precision_recall", sk.precision_recall_curve)):
        add(
            f"`curve('{kind}')`",
            lambda script=script: script(truth, score),
            lambda ev, kind=kind: ev.curve(kind),
            metrics=[],
        )
    add(
        "`confusion()`",
        lambda: sk.confusion_matrix(truth, score >= 0.5),
        lambda ev: ev.confusion(),
        metrics=[],
    )
    for classes in (10, 100, 1000):
        size = max(2 * classes, min(rows, 5 * rows // classes))
        labels, chances = data.multiclass(size, classes, rng, np.float32)
        add(
            f"{classes:,} classes, at most 5M scores",
            lambda a=labels, b=chances: _usual_classes(a, b),
            truth=labels,
            score=chances,
        )
    columns = [data.binary(rows, rng, 0.3) for _ in range(5)]
    marks, chances = (np.column_stack(each) for each in zip(*columns, strict=True))
    add("5 labels", lambda: _usual_labels(marks, chances), truth=marks, score=chances)

    def streamed():
        accumulator = clfeval.Accumulator()
        for at in np.array_split(np.arange(rows), max(4, rows // 10_000)):
            accumulator.update(truth=truth[at], score=score[at])
        return accumulator.result().metrics()

    found["`Accumulator`"] = Job(streamed, lambda: _usual(truth, score))

    def workbook():
        report = sk.classification_report(truth, predicted, output_dict=True)
        pd.DataFrame(report).to_excel(io.BytesIO(), engine="xlsxwriter")
        return _usual(truth, score)

    add("`to_excel`", workbook, lambda ev: ev.to_excel(data.scratch("result.xlsx")))
    return found
