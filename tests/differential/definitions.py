"""Each metric by brute force, from its definition. Nothing here comes from clfeval."""

from functools import cached_property
from itertools import permutations

import numpy as np

NAN = float("nan")
EPSILON = np.finfo(float).eps
# Sums of weights that agree this closely are equal.
ROUNDING = 1e-11
SIZES = ("tp", "fp", "fn", "tn", "support")
TRUTH_ONLY = ("support", "prevalence")
# These have one value for a multi-class task, and one for each label of a multilabel one.
AGREEMENT = ("accuracy", "hamming_loss", "balanced_accuracy", "g_mean", "kappa", "mcc")
ORDINAL = {"kappa_linear": 1, "kappa_quadratic": 2}
ROW_MEANS = ("brier", "log_loss", "top_2_accuracy", "top_3_accuracy", "top_5_accuracy")
# Fitted curves and approximate tests, which are only compared between parts and between paths.
FITTED = ("calibration_intercept", "calibration_slope", "ici", "ks_p_value", "spiegelhalter_z",
          "spiegelhalter_p_value", "hosmer_lemeshow_p_value")  # fmt: skip


def divide(above, below):
    with np.errstate(all="ignore"):
        return np.where(below == 0, NAN, np.true_divide(above, below))[()]


def mean(values, weights):
    """Of the values that are defined."""
    values, weights = np.asarray(values, float), np.asarray(weights, float)
    defined = ~np.isnan(values)
    return divide((values[defined] * weights[defined]).sum(), weights[defined].sum())


def label_metrics(tp, fp, fn, tn, risk=NAN):
    """Every metric of a two-by-two table, or of an array of tables."""
    sizes = {"tp": tp, "fp": fp, "fn": fn, "tn": tn, "support": tp + fn}
    total = tp + fp + fn + tn
    tp, fp, fn, tn = (divide(cell, total) for cell in (tp, fp, fn, tn))
    recall, specificity = divide(tp, tp + fn), divide(tn, tn + fp)
    fnr, fpr = divide(fn, tp + fn), divide(fp, tn + fp)
    disagreement_by_chance = (tp + fn) * (fn + tn) + (fp + tn) * (tp + fp)
    return sizes | {
        "prevalence": tp + fn,
        "queue_rate": tp + fp,
        "accuracy": tp + tn,
        "hamming_loss": fp + fn,
        "precision": divide(tp, tp + fp),
        "npv": divide(tn, tn + fn),
        "recall": recall,
        "specificity": specificity,
        "fnr": fnr,
        "fpr": fpr,
        "f1": divide(2 * tp, 2 * tp + fp + fn),
        "fbeta": divide(5 * tp, 5 * tp + 4 * fn + fp),
        "jaccard": divide(tp, tp + fp + fn),
        "balanced_accuracy": (recall + specificity) / 2,
        "g_mean": np.sqrt(recall * specificity),
        "iba": (1 + 0.1 * (recall - specificity)) * recall * specificity,
        "youden_j": recall - fpr,
        "lr_plus": divide(recall, fpr),
        "lr_minus": divide(fnr, specificity),
        "diagnostic_odds_ratio": divide(tp * tn, fp * fn),
        "kappa": 1 - divide(fp + fn, disagreement_by_chance),
        "mcc": divide(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
        "net_benefit": tp - fp * divide(risk, 1 - risk),
    }


LABEL_METRICS = tuple(label_metrics(1, 1, 1, 1))


def outcomes(truth, predicted, mass, axis=0):
    cells = (truth & predicted, ~truth & predicted, truth & ~predicted, ~truth & ~predicted)
    return [(cell * mass).sum(axis=axis) for cell in cells]


def passes(scores, threshold, lower=False):
    if scores.dtype.kind == "f":
        with np.errstate(over="ignore"):
            threshold = scores.dtype.type(threshold)
    else:
        scores = scores.astype(object)
    return np.asarray(scores <= threshold if lower else scores >= threshold, bool)


def sigmoid(logits):
    return 1 / (1 + np.exp(-np.asarray(logits, float)))


class Ties:
    """The weight of positives and of negatives at each distinct score, the riskiest first."""

    def __init__(self, truth, scores, mass, lower=False):
        distinct, tie = np.unique(scores, return_inverse=True)
        order = slice(None) if lower else slice(None, None, -1)
        self.scores = distinct[order]
        self.pos = np.bincount(tie, mass * truth)[order]
        self.neg = np.bincount(tie, mass * ~truth)[order]
        self.mass = self.pos + self.neg
        self.positives, self.negatives, self.total = self.pos.sum(), self.neg.sum(), mass.sum()

    @cached_property
    def outcomes(self):
        """TP, FP, FN and TN with nothing flagged, and then with each score as the threshold."""
        flagged = [np.append(0, side.cumsum()) for side in (self.pos, self.neg)]
        cleared = [np.append(side[::-1].cumsum()[::-1], 0) for side in (self.pos, self.neg)]
        return *flagged, *cleared

    @cached_property
    def rates(self):
        return label_metrics(*self.outcomes)

    def isotonic_blocks(self):
        """Each score's block in the best fit that falls with the risk, by pooling violators."""
        blocks = []
        for pos, mass in zip(self.pos.tolist(), self.mass.tolist(), strict=True):
            size = 1
            while blocks and blocks[-1][0] / blocks[-1][1] <= pos / mass * (1 + ROUNDING):
                earlier = blocks.pop()
                pos, mass, size = pos + earlier[0], mass + earlier[1], size + earlier[2]
            blocks.append((pos, mass, size))
        return np.repeat(np.arange(len(blocks)), [size for _, _, size in blocks])


def roc_auc(ties):
    pos, neg = divide(ties.pos, ties.positives), divide(ties.neg, ties.negatives)
    return (neg * (pos.cumsum() - pos / 2)).sum()


def partial_auc(ties, limit=0.1):
    x, y = ties.rates["fpr"], ties.rates["recall"]
    width = np.clip(limit - x[:-1], 0, np.diff(x))
    slope = np.nan_to_num(divide(np.diff(y), np.diff(x)))
    area, chance = (width * (y[:-1] + slope * width / 2)).sum(), limit**2 / 2
    return (1 + (area - chance) / (limit - chance)) / 2


def ks_gaps(ties):
    return np.abs(ties.rates["youden_j"][1:])


def ks_threshold(ties):
    gaps = ks_gaps(ties)
    return (
        NAN if np.isnan(gaps[0]) else float(ties.scores[np.argmax(gaps >= gaps.max() - ROUNDING)])
    )


def best_recall(ties, allowed):
    return (ties.rates["recall"] * allowed).max()


def precision_at_top(ties, top):
    if ties.total < top * (1 - ROUNDING):
        return NAN
    tp, fp, _, _ = ties.outcomes
    return (np.clip(top - (tp + fp)[:-1], 0, ties.mass) * (ties.pos / ties.mass)).sum() / top


RANKING_METRICS = {
    "roc_auc": roc_auc,
    "gini": lambda ties: 2 * roc_auc(ties) - 1,
    "partial_auc": partial_auc,
    "average_precision": lambda ties: mean(ties.rates["precision"][1:], ties.pos),
    "ks": lambda ties: ks_gaps(ties).max(),
    "ks_threshold": ks_threshold,
    "recall_at_fpr_0.2": lambda ties: (
        best_recall(ties, ties.rates["fpr"] <= 0.2 + ROUNDING) if ties.negatives else NAN
    ),
    "recall_at_precision_0.75": lambda ties: best_recall(
        ties, ties.rates["precision"] >= 0.75 - ROUNDING
    ),
    "precision_at_top_10": lambda ties: precision_at_top(ties, 10),
}


def uniform_bin(chances, bins):
    """A bin holds its upper edge."""
    return (chances[:, None] > np.linspace(0, 1, bins + 1)[1:-1]).sum(axis=1)


def calibration_gaps(ties):
    """In each of ten bins: the gap between observed and predicted, and the weight."""
    bin_ = uniform_bin(ties.scores, 10)
    mass = np.bincount(bin_, ties.mass)
    return np.abs(divide(np.bincount(bin_, ties.pos - ties.mass * ties.scores), mass)), mass


def brier_of(ties, chances):
    return (ties.pos * (1 - chances) ** 2 + ties.neg * chances**2).sum() / ties.total


def brier_of_base_rate(ties):
    return (ties.positives / ties.total) * (ties.negatives / ties.total)


def brier_of_isotonic(ties):
    block = ties.isotonic_blocks()
    return brier_of(ties, (np.bincount(block, ties.pos) / np.bincount(block, ties.mass))[block])


CALIBRATION_METRICS = {
    "ece": lambda ties: mean(*calibration_gaps(ties)),
    "mce": lambda ties: np.nanmax(calibration_gaps(ties)[0]),
    "oe_ratio": lambda ties: divide(ties.positives, (ties.mass * ties.scores).sum()),
    "brier_uncertainty": brier_of_base_rate,
    "brier_skill": lambda ties: 1 - divide(brier_of(ties, ties.scores), brier_of_base_rate(ties)),
    "brier_miscalibration": lambda ties: brier_of(ties, ties.scores) - brier_of_isotonic(ties),
    "brier_discrimination": lambda ties: brier_of_base_rate(ties) - brier_of_isotonic(ties),
}


def split_average(name):
    stem, _, average = name.rpartition("_")
    return (stem, average) if average in ("macro", "weighted", "micro", "samples") else (name, None)


def is_per_class(name, task):
    if task == "binary" or split_average(name)[1]:
        return False
    if name in (*ROW_MEANS, *ORDINAL, "accuracy", "hamming_loss", "roc_auc_ovo"):
        return False
    return task == "multilabel" or name not in (*AGREEMENT, "ece", "mce")


class Sample:
    """One model on some rows. Its tables have a column for each class, or one if binary."""

    def __init__(self, case, model):
        self.case, self.model, self.task, self.mass = case, model, case.task, case.mass
        self.truth = self._columns(case.truth)
        self.has_probabilities = model.scores is not None and case.score_kind != "rank"
        self.threshold = case.threshold
        if self.threshold is None:
            self.threshold = {"probability": 0.5, "logit": 0.0, "rank": None}[case.score_kind]
        self._ties = {}

    def _columns(self, coded):
        if self.task == "multiclass":
            return coded[:, None] == np.arange(len(self.case.labels))
        return coded.reshape(len(coded), -1)

    @cached_property
    def scores(self):
        """What each class is ranked by. For a softmax, that is its log odds against the rest."""
        scores = self.model.scores.reshape(len(self.mass), -1)
        if self.task != "multiclass" or self.case.score_kind != "logit":
            return scores
        logits = scores.astype(float)
        leads = (np.delete(logits, k, axis=1) - logits[:, [k]] for k in range(logits.shape[1]))
        return np.column_stack([-np.log(np.exp(lead).sum(axis=1)) for lead in leads])

    @cached_property
    def chances(self):
        return (
            sigmoid(self.scores) if self.case.score_kind == "logit" else self.scores.astype(float)
        )

    @cached_property
    def best_class(self):
        scores = self.model.scores
        return self._columns(scores.argmin(axis=1) if self.case.lower else scores.argmax(axis=1))

    @cached_property
    def predicted(self):
        if self.model.predictions is not None:
            return self._columns(self.model.predictions)
        if self.task == "multiclass":
            return self.best_class
        if self.threshold is None:
            return None
        return passes(self.scores, self.threshold, self.case.lower)

    @cached_property
    def matrix(self):
        """The confusion matrix of a multi-class task."""
        return (self.truth.T * self.mass) @ self.predicted

    def ties(self, column, chances=False):
        """Of one class; of every class's scores together (`micro`); or of the best (`top`)."""
        if (column, chances) not in self._ties:
            scores = self.chances if chances else self.scores
            if column == "micro":
                rows = self.truth.ravel(), scores.ravel(), self.mass.repeat(scores.shape[1])
            elif column == "top":
                rows = self.truth[self.best_class], scores[self.best_class], self.mass
            else:
                rows = self.truth[:, column], scores[:, column], self.mass
            self._ties[column, chances] = Ties(*rows, self.case.lower)
        return self._ties[column, chances]

    def value(self, name):
        """A metric's value, or its value for each class."""
        stem, average = split_average(name)
        if stem in LABEL_METRICS or stem in ORDINAL:
            if self.predicted is None and stem not in TRUTH_ONLY:
                return self._undefined(name)
            return self._label_average(stem, average) if average else self._of_labels(name)
        needs_probabilities = stem in (*CALIBRATION_METRICS, "brier", "log_loss")
        if self.model.scores is None or (needs_probabilities and not self.has_probabilities):
            return self._undefined(name)
        if name in ROW_MEANS:
            return mean(self._row_values(name), self.mass)
        if name == "roc_auc_ovo":
            return self._hand_till()
        return self._of_scores(name)

    def _undefined(self, name):
        return np.full(self.truth.shape[1], NAN) if is_per_class(name, self.task) else NAN

    @cached_property
    def _per_class(self):
        predicted = self.truth if self.predicted is None else self.predicted
        risk = NAN
        if self.has_probabilities and self.task != "multiclass":
            risk = sigmoid(self.threshold) if self.case.score_kind == "logit" else self.threshold
        values = label_metrics(*outcomes(self.truth, predicted, self.mass[:, None]), risk)
        if self.task == "multiclass":
            unseen = ~(self.truth | predicted).any(axis=0)
            values |= {k: np.where(unseen, NAN, v) for k, v in values.items() if k not in SIZES}
        return values

    def _of_labels(self, name):
        if self.task == "binary":
            return self._per_class[name][0]
        if is_per_class(name, self.task):
            return self._per_class[name]
        right = self.truth == self.predicted
        if name == "accuracy":
            return mean(right.all(axis=1), self.mass)
        if name == "hamming_loss":
            wrong = ~right.all(axis=1) if self.task == "multiclass" else (~right).mean(axis=1)
            return mean(wrong, self.mass)
        if name in ("balanced_accuracy", "g_mean"):
            recalls = self._per_class["recall"][self.truth.any(axis=0)]
            if len(recalls) < 2:
                return NAN
            return recalls.mean() if name != "g_mean" else (recalls ** (1 / len(recalls))).prod()
        return self._beyond_chance(name)

    def _beyond_chance(self, name):
        shares = self.matrix / self.matrix.sum()
        true, predicted = shares.sum(axis=1), shares.sum(axis=0)
        steps = np.abs(np.subtract.outer(*[np.arange(len(shares))] * 2))
        cost = steps ** ORDINAL[name] if name in ORDINAL else steps > 0
        observed, by_chance = (cost * shares).sum(), true @ cost @ predicted
        if name != "mcc":
            return 1 - divide(observed, by_chance)
        spreads = (true @ cost @ true) * (predicted @ cost @ predicted)
        return divide(by_chance - observed, np.sqrt(spreads))

    def _label_average(self, name, average):
        truth, predicted = self.truth, self.predicted
        if self.task == "binary":
            truth, predicted = np.c_[~truth, truth], np.c_[~predicted, predicted]
        if average == "samples":
            values = label_metrics(*outcomes(truth, predicted, 1, axis=1))[name]
            if name == "precision":
                values = np.where(truth.any(axis=1), np.nan_to_num(values), values)
            return mean(values, self.mass)
        cells = outcomes(truth, predicted, self.mass[:, None])
        if average == "micro":
            return label_metrics(*(cell.sum() for cell in cells))[name]
        values = label_metrics(*cells)[name]
        if name in ("precision", "npv"):
            # A model gains nothing by leaving undefined what a perfect model would not.
            perfect = label_metrics(*outcomes(truth, truth, self.mass[:, None]))[name]
            values = np.where(np.isnan(perfect), values, np.nan_to_num(values))
        return self._over_classes(values, truth, average)

    def _over_classes(self, values, truth, average):
        support = self.mass @ truth
        return mean(values, support if average == "weighted" else support > 0)

    def _of_scores(self, name):
        stem, average = split_average(name)
        formula, chances = (
            (RANKING_METRICS | CALIBRATION_METRICS)[stem],
            stem in CALIBRATION_METRICS,
        )
        if self.task == "binary":
            return formula(self.ties(0, chances))
        if average == "micro":
            return formula(self.ties("micro", chances))
        if not average and not is_per_class(name, self.task):
            return formula(self.ties("top", chances))
        values = np.array([formula(self.ties(k, chances)) for k in range(self.truth.shape[1])])
        return self._over_classes(values, self.truth, average) if average else values

    def _hand_till(self):
        areas = []
        for one, other in permutations(np.flatnonzero(self.truth.any(axis=0)), 2):
            rows = self.truth[:, one] | self.truth[:, other]
            pair = self.truth[rows, one], self.scores[rows, one], self.mass[rows]
            areas.append(roc_auc(Ties(*pair, self.case.lower)))
        return np.mean(areas) if areas else NAN

    def _row_values(self, name):
        if name == "brier":
            errors = (self.chances - self.truth) ** 2
            return errors.sum(axis=1) if self.task == "multiclass" else errors.mean(axis=1)
        if name == "log_loss":
            of_outcome = np.where(self.truth, self.chances, 1 - self.chances)
            losses = -np.log(of_outcome.clip(EPSILON, 1 - EPSILON))
            return losses[self.truth] if self.task == "multiclass" else losses.mean(axis=1)
        scores, true_class = self.model.scores, self.case.truth[:, None]
        true_score = scores[self.truth][:, None]
        ahead = scores < true_score if self.case.lower else scores > true_score
        ahead |= (scores == true_score) & (np.arange(scores.shape[1]) < true_class)
        return ahead.sum(axis=1) < int(name.split("_")[1])
