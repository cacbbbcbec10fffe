"""Which metrics a task gets unasked, and which of them each table and chart leads with."""

from clfeval.core.schema import Schema
from clfeval.metrics.declaration import Metric
from clfeval.metrics.registry import METRICS, find_metric

# Micro-averaged ranking sorts every class's score of every row together.
MOST_DEFAULT_MICRO_SCORES = 10_000_000

_RANKING = ["roc_auc", "average_precision"]
_LABELS = ["precision", "recall", "specificity", "f1", "jaccard"]
_CELLS = ["support", "tp", "fp", "fn", "tn"]

# A list may name metrics of several tasks. Those that an evaluation does not hold are skipped.
# fmt: off
HEADLINES = {
    "Ranking": ("roc_auc", "gini", "average_precision", "ks", "roc_auc_macro", "roc_auc_ovo",
                "average_precision_macro", "top_2_accuracy", "top_5_accuracy"),
    "Probability": ("brier", "log_loss", "calibration_slope", "ece"),
    "Labels": ("accuracy", "balanced_accuracy", "precision", "recall", "specificity", "f1", "mcc",
               "precision_macro", "recall_macro", "f1_macro", "f1_micro"),
}
AUC = ("roc_auc", "roc_auc_macro")
# The few that the short summary compares models and segments by.
KEY = (*AUC, "brier", "accuracy", "f1", "f1_macro")
COMPARED = (*AUC, "gini", "average_precision", "ks", "brier", "log_loss", "accuracy",
            "balanced_accuracy", "precision", "recall", "specificity", "npv", "f1", "mcc", "kappa",
            "net_benefit", "average_precision_macro", "f1_macro", "f1_micro")
GAPPED = ("roc_auc", "brier", "log_loss", "prevalence", "accuracy", "precision", "recall",
          "specificity", "queue_rate", "f1_macro")
# fmt: on
# Of each group of names, the first that the evaluation holds is shown.
TILES = (
    AUC,
    ("average_precision", "average_precision_macro"),
    ("brier", "ks"),
    ("accuracy",),
    ("f1", "f1_macro"),
)
SEGMENT_COLUMNS = (
    ("prevalence",),
    AUC,
    ("oe_ratio", "brier"),
    ("recall", "f1_macro"),
    ("precision", "accuracy"),
)
JUDGES_MODELS = (*AUC, "balanced_accuracy", "f1_macro", "accuracy")
# Their gaps cost one pass however many segments there are. With two classes, accuracy would
# mostly reflect each segment's base rate.
JUDGES_SEGMENTS = {
    "binary": ("roc_auc", "balanced_accuracy"),
    "multiclass": ("accuracy", "f1_macro"),
    "multilabel": ("f1_micro", "f1_macro"),
}
CLASS_SUMMARY = ("precision", "recall", "roc_auc")
CLASS_COLUMNS = ("precision", "recall", "f1", "roc_auc", "average_precision")
CHARTED_BINARY = ("roc_auc", "average_precision", "brier", "f1", "accuracy")
CHARTED_AVERAGES = ("roc_auc_macro", "log_loss", "accuracy", "f1_macro")
CHARTED_CLASS = ("roc_auc", "average_precision", "f1")
AT_A_THRESHOLD = ("precision", "recall", "specificity", "queue_rate")
RECALIBRATION = ("brier", "log_loss", "ece")


def default_metrics(schema: Schema) -> list[Metric]:
    """Every default metric for two classes. For more, the usual ones with their averages."""
    if schema.task == "binary":
        return [m for m in METRICS.values() if m.default and "balanced" not in m.traits]
    classes = len(schema.classes)
    averages = ["macro", "weighted", "micro"]
    few_scores = schema.rows * classes <= MOST_DEFAULT_MICRO_SCORES
    names = [f"{name}_{how}" for name in _RANKING for how in averages[: 2 + few_scores]]
    if schema.task == "multiclass":
        names += ["roc_auc_ovo", *(f"top_{k}_accuracy" for k in (2, 3, 5) if k < classes)]
        names += ["brier", "log_loss", "ece", "mce"]
        names += ["accuracy", "balanced_accuracy", "g_mean", "kappa", "mcc", "hamming_loss"]
    else:
        names += ["brier", "log_loss", "accuracy", "hamming_loss"]
        averages.append("samples")
    names += [f"{name}_{how}" for name in _LABELS for how in averages]
    return [find_metric(name) for name in (*names, *_RANKING, *_LABELS, *_CELLS)]
