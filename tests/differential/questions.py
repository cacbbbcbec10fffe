"""Draw the calls to make of a case's evaluation, and read their answers as dicts of columns."""

from typing import NamedTuple

import numpy as np

from clfeval import InputError
from tests.differential import definitions
from tests.differential.definitions import is_per_class
from tests.differential.drawing import pick
from tests.differential.oracle import CURVES

AVERAGED = ("precision", "recall", "specificity", "npv", "f1", "fbeta", "jaccard", "fpr", "fnr")
AT_A_THRESHOLD = ("tp", "fp", "fn", "tn", "precision", "recall", "npv", "f1", "mcc", "queue_rate")
GOALS = [
    {"maximize": "f1"},
    {"maximize": "youden_j"},
    {"maximize": "mcc"},
    {"maximize": "recall", "at_least": {"precision": 0.6}},
    {"costs": {"fp": 1, "fn": 4}},
]
# Enough for every class and every pair of classes.
EVERYTHING = 100_000


class Question(NamedTuple):
    method: str
    keywords: dict

    def __str__(self):
        shown = {k: "..." if isinstance(v, np.ndarray) else v for k, v in self.keywords.items()}
        return f"{self.method}({', '.join(f'{k}={v!r}' for k, v in shown.items())})"

    def answer(self, evaluation):
        """None if no threshold meets the goal."""
        try:
            result = getattr(evaluation, self.method)(**self.keywords)
        except InputError as error:
            if self.method == "threshold" and "Ask for something else" in str(error):
                return None
            raise
        if self.method == "trivial":
            return {"metric": [self.keywords["metric"]], "value": [result]}
        if self.method == "threshold":
            return {"threshold": [result.value]} | {k: [v] for k, v in result.in_sample.items()}
        table = {name: result[name].to_numpy() for name in result.columns}
        if self.method == "confusion" and evaluation.task != "multilabel":
            # A row for each cell.
            truth = table.pop("truth")
            return {
                "truth": np.tile(truth, len(truth)),
                "predicted": np.repeat(list(table), len(truth)),
                "rows": np.concatenate(list(table.values())),
            }
        return table


def possible_metrics(case):
    """The names of all the metrics that the task can have."""
    names = [*definitions.LABEL_METRICS, *definitions.RANKING_METRICS, "brier", "log_loss"]
    names += [*definitions.CALIBRATION_METRICS, *definitions.FITTED]
    averages = ("macro", "weighted", "micro")
    names += [f"{name}_{average}" for name in AVERAGED for average in averages]
    if case.task != "binary":
        ranking = ("roc_auc", "average_precision", "gini", "ks")
        names += [f"{name}_{average}" for name in ranking for average in averages]
    if case.task == "multilabel":
        names += [f"{name}_samples" for name in ("precision", "recall", "f1", "jaccard")] * 2
    if case.task == "multiclass":
        names += ["top_2_accuracy", *(["roc_auc_ovo"] * 2 if len(case.labels) < 40 else [])]
        if case.states_classes and isinstance(case.labels[0], str):
            names += [*definitions.ORDINAL] * 2
    return names


def draw_metrics(rng, case):
    """A few metrics; or None, for the defaults."""
    if len(case.labels) < 10 and len(case) < 20_000 and rng.random() < 0.25:
        return None
    usual = ["roc_auc", "f1"] if case.task == "binary" else ["roc_auc", "precision_macro"]
    return list(dict.fromkeys([*usual, *rng.choice(possible_metrics(case), 7).tolist()]))


def draw_questions(rng, oracle, metrics):
    case = oracle.case
    questions = [Question("metrics", {"metrics": metrics})]
    comparable = [name for name in metrics if name not in (*definitions.FITTED, "ks_threshold")]
    if len(case.models) > 1:
        questions.append(Question("compare", {"metrics": _some(rng, comparable)}))
    single = [name for name in comparable if not is_per_class(name, case.task)]
    if case.segments:
        questions.append(Question("gaps", {"metrics": _some(rng, single)}))
    name = pick(
        rng, ["roc_auc", "average_precision", "brier", "log_loss", "f1", "fn", "tn", "f1_macro"]
    )
    class_ = pick(rng, case.classes) if is_per_class(name, case.task) else None
    questions.append(Question("trivial", {"metric": name, "class_": class_}))
    model = pick(rng, oracle.models)
    return questions + _of_labels(rng, oracle, model) + _of_scores(rng, oracle, model)


def _some(rng, names):
    return rng.permutation(names)[:3].tolist()


def _of_labels(rng, oracle, model):
    if oracle.sample(model).predicted is None:
        return []
    case = oracle.case
    where = {"model": model, "segment": pick(rng, [None, *case.segments])}
    questions = [Question("confusion", where)]
    if case.task == "multiclass":
        questions.append(Question("confused_pairs", where | {"top": EVERYTHING}))
    if case.task != "binary":
        worst = {"metric": pick(rng, ["f1", "precision", "fnr"]), "top": EVERYTHING, "model": model}
        questions.append(Question("worst_classes", worst))
    return questions


def _of_scores(rng, oracle, model):
    case, sample = oracle.case, oracle.sample(model)
    if sample.model.scores is None:
        return []

    def anywhere():
        class_ = None if case.task == "binary" else pick(rng, case.classes)
        return {"model": model, "class_": class_, "segment": pick(rng, [None, *case.segments])}

    def all_rows():
        return {name: value for name, value in anywhere().items() if name != "segment"}

    def cuts():
        if rng.random() < 0.7:
            return None
        # A softmax's scores are known only to rounding, so none of them can serve as a cut.
        if case.task == "multiclass" and case.score_kind == "logit":
            return [-1.0, 0.5]
        return np.unique(rng.choice(sample.scores.ravel(), 3)).tolist()

    bands = pick(rng, [2, 5, 10])
    columns = [*AT_A_THRESHOLD, *(["net_benefit"] if sample.has_probabilities else [])]
    reference = {"reference": sample.model.scores[::2]}
    if len(case.segments) > 1 and rng.random() < 0.6:
        reference = {"reference_segment": pick(rng, list(case.segments))}
    questions = [
        Question("curve", anywhere() | {"kind": pick(rng, list(CURVES))}),
        Question("thresholds", anywhere() | {"metrics": columns, "at": cuts()}),
        Question("threshold", anywhere() | pick(rng, GOALS) | {"folds": 0}),
        Question("gains", anywhere() | {"bands": bands, "edges": cuts()}),
        Question("stability", all_rows() | reference | {"bands": bands}),
    ]
    if sample.has_probabilities:
        binning = {
            "kind": pick(rng, ["bins", "bins", "isotonic"]),
            "bins": pick(rng, [4, 10, 40]),
            "strategy": pick(rng, ["uniform", "quantile"]),
        }
        top_label = {"class_": None} if case.task == "multiclass" and rng.random() < 0.5 else {}
        questions += [
            Question("calibration", anywhere() | binning | top_label),
            Question("decision_curve", anywhere() | {"risks": [0.0, 0.1, 0.3, 0.5, 0.7, 0.99]}),
            Question("backtest", all_rows() | {"bands": pick(rng, [None, bands])}),
        ]
    return questions
