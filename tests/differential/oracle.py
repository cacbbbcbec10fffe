"""What each method of an evaluation should give, as a dict of columns."""

from dataclasses import replace

import numpy as np
from scipy import stats

from tests.differential.cases import Model
from tests.differential.definitions import (
    FITTED,
    NAN,
    ROUNDING,
    Sample,
    divide,
    is_per_class,
    label_metrics,
    outcomes,
    passes,
    sigmoid,
    uniform_bin,
)

CURVES = {
    "roc": {"fpr": "fpr", "tpr": "recall"},
    "precision_recall": {"recall": "recall", "precision": "precision"},
    "det": {"fpr": "fpr", "fnr": "fnr"},
    "ks": {"tpr": "recall", "fpr": "fpr", "gap": "gap"},
    "gain": {"share_of_rows": "queue_rate", "share_of_positives": "recall"},
    "lift": {"share_of_rows": "queue_rate", "lift": "lift"},
}


class Oracle:
    """Its methods have the names and keywords of an evaluation's. None stands for a refusal."""

    def __init__(self, case):
        self.case, self._samples = case.counted(), {}
        self.models = [model.name for model in case.models]

    def sample(self, model, segment=None):
        if (model, segment) not in self._samples:
            part = self.case.part(segment)
            self._samples[model, segment] = Sample(part, part.model(model))
        return self._samples[model, segment]

    def _column(self, class_):
        return 0 if class_ is None else self.case.classes.index(class_)

    def _ties(self, model, segment, class_, chances=False):
        return self.sample(model, segment).ties(self._column(class_), chances)

    def _figures(self, column, models, segments, names, compute):
        rows = []
        for model in models:
            for segment in segments:
                for name in (name for name in names if name not in FITTED):
                    classes = self.case.classes if is_per_class(name, self.case.task) else [None]
                    values = zip(classes, np.atleast_1d(compute(model, segment, name)), strict=True)
                    rows += [(model, segment, class_, name, value) for class_, value in values]
        return _columns(rows, "model", "segment", "class", "metric", column)

    def metrics(self, metrics):
        def value(model, segment, name):
            return self.sample(model, segment).value(name)

        return self._figures("value", self.models, [None, *self.case.segments], metrics, value)

    def compare(self, metrics):
        def difference(model, segment, name):
            baseline = self.sample(self.models[0], segment)
            return self.sample(model, segment).value(name) - baseline.value(name)

        segments = [None, *self.case.segments]
        return self._figures("difference", self.models[1:], segments, metrics, difference)

    def gaps(self, metrics):
        rests = {}
        for segment in self.case.segments:
            rest = self.case.take(self.case.segment_of_row != segment)
            rests |= {(m.name, segment): Sample(rest, m) for m in rest.models if len(rest)}

        def gap(model, segment, name):
            if not rests:
                return NAN
            return self.sample(model, segment).value(name) - rests[model, segment].value(name)

        return self._figures("gap", self.models, self.case.segments, metrics, gap)

    def trivial(self, metric, class_):
        case, truth = self.case, self.sample(self.models[0]).truth
        rates = np.minimum(case.mass @ truth / case.mass.sum(), 1)
        scores = np.tile(rates, (len(case), 1))
        # The first of equally common labels wins, and a binary task's first is the negative.
        commonest = np.full(len(case), np.argmax(rates >= rates.max() - ROUNDING))
        if case.task != "multiclass":
            scores = scores.reshape(case.truth.shape)
            commonest = scores > 0.5 + ROUNDING
        plain = replace(case, score_kind="probability", lower=False, threshold=None)
        values = np.atleast_1d(Sample(plain, Model("trivial", scores, commonest)).value(metric))
        return {"metric": [metric], "value": [values[self._column(class_)]]}

    def confusion(self, model, segment):
        sample, classes = self.sample(model, segment), self.case.classes
        tp, fp, fn, tn = outcomes(sample.truth, sample.predicted, sample.mass[:, None])
        if self.case.task == "multilabel":
            return {"class": classes, "tp": tp, "fp": fp, "fn": fn, "tn": tn}
        matrix = sample.matrix if self.case.task == "multiclass" else np.array([tn, fp, fn, tp])
        return {
            "truth": np.repeat(classes, len(classes)),
            "predicted": np.tile(classes, len(classes)),
            "rows": matrix.ravel(),
        }

    def confused_pairs(self, top, model, segment):
        matrix, classes = self.sample(model, segment).matrix, self.case.classes
        rows = [
            (
                classes[true],
                classes[guess],
                matrix[true, guess],
                matrix[true, guess] / matrix[true].sum(),
            )
            for true, guess in np.argwhere(matrix)
            if true != guess
        ]
        assert len(rows) <= top
        return _columns(rows, "truth", "predicted", "rows", "share_of_class")

    def worst_classes(self, metric, top, model):
        sample = self.sample(model)
        rows = zip(self.case.classes, sample.value(metric), sample.value("support"), strict=True)
        assert len(self.case.classes) <= top
        return _columns([row for row in rows if not np.isnan(row[1])], "class", "value", "support")

    def curve(self, kind, model, segment, class_):
        ties = self._ties(model, segment, class_)
        rates = dict(ties.rates)
        rates["gap"] = np.abs(rates["youden_j"])
        rates["lift"] = divide(rates["precision"], rates["prevalence"])
        rates["precision"] = np.append(1, rates["precision"][1:])
        columns = {column: rates[name] for column, name in CURVES[kind].items()}
        if kind == "lift":
            return {"threshold": ties.scores} | {k: values[1:] for k, values in columns.items()}
        # The opening point is infinite, which makes this a column of floats.
        beyond = -np.inf if self.case.lower else np.inf
        return {"threshold": np.append(beyond, ties.scores.astype(float))} | columns

    def thresholds(self, metrics, at, model, segment, class_):
        sample, column = self.sample(model, segment), self._column(class_)
        if at is None:
            ties = sample.ties(column)
            cuts, cells = ties.scores, [cell[1:] for cell in ties.outcomes]
        else:
            flagged = [passes(sample.scores[:, column], cut, self.case.lower) for cut in at]
            cuts, cells = at, outcomes(sample.truth[:, column], np.array(flagged), sample.mass, 1)
        risk = NAN
        if sample.has_probabilities:
            risk = sigmoid(cuts) if self.case.score_kind == "logit" else np.array(cuts, float)
        values = label_metrics(*cells, risk)
        if at is not None and all(isinstance(cut, int) for cut in at):
            cuts = np.array(at, object)  # NumPy would round the largest to floats.
        return {"threshold": cuts} | {name: values[name] for name in metrics}

    def threshold(self, model, segment, class_, folds, maximize=None, costs=None, at_least=None):
        ties = self._ties(model, segment, class_)
        rates = ties.rates
        if costs:
            merit = -sum(price * rates[outcome] for outcome, price in costs.items()) / ties.total
        else:
            merit = rates[maximize]
        for name, bound in (at_least or {}).items():
            merit = np.where(rates[name] >= bound - ROUNDING, merit, NAN)
        if np.isnan(merit).all():
            return None
        best = np.flatnonzero(merit >= np.nanmax(merit) - ROUNDING)
        point = min(best, key=lambda k: (rates["fp"][k], -rates["tp"][k]))
        cut = ties.scores[point - 1] if point else _just_past(ties.scores[0], self.case.lower)
        return {"threshold": [cut]} | {k: [rates[k][point]] for k in ("tp", "fp", "fn", "tn", "f1")}

    def gains(self, bands, edges, model, segment, class_):
        ties = self._ties(model, segment, class_)
        table = _banded(ties, self._band(ties, bands, edges))
        pos, neg, rows = table["positives"], table["negatives"], table["rows"]
        found, alarms = divide(pos.cumsum(), pos.sum()), divide(neg.cumsum(), neg.sum())
        rate, cumulative, base_rate = (
            pos / rows,
            pos.cumsum() / rows.cumsum(),
            pos.sum() / rows.sum(),
        )
        return table | {
            "rate": rate,
            "odds": divide(pos, neg),
            "lift": divide(rate, base_rate),
            "share_of_rows": rows.cumsum() / rows.sum(),
            "share_of_positives": found,
            "share_of_negatives": alarms,
            "ks": np.abs(found - alarms),
            "cumulative_rate": cumulative,
            "cumulative_lift": divide(cumulative, base_rate),
        }

    def _band(self, ties, bands, edges=None):
        """Each distinct score's band, from 0 at the riskiest."""
        if edges is not None:
            missed = (~passes(ties.scores, edge, self.case.lower) for edge in edges)
            return sum(missed, np.zeros(len(ties.scores), int))
        if len(ties.scores) <= bands:
            return np.arange(len(ties.scores))
        return np.unique(_holds_middle(ties, bands), return_inverse=True)[1]

    def stability(self, bands, model, class_, reference=None, reference_segment=None):
        segments = [name for name in self.case.segments if name != reference_segment]
        if reference is None:
            base = self.sample(model, reference_segment)
        else:
            unweighted = replace(self.case, weight=None, count=None).take(slice(len(reference)))
            base, segments = Sample(unweighted, Model(model, reference, None)), [None, *segments]
        ties = base.ties(self._column(class_))
        band = self._band(ties, bands)
        edges = ties.scores[:-1][np.diff(band) > 0].tolist()
        then, rows = np.bincount(band, ties.mass), []
        for segment in segments:
            ties = self._ties(model, segment, class_)
            now = np.bincount(self._band(ties, None, edges), ties.mass, len(then))
            share, before = now / now.sum(), then / then.sum()
            half_a_row = 0.5 / _effective_rows(self.case.part(segment))
            filled = np.where(share == 0, np.minimum(half_a_row, before / 2), share)
            terms = (filled - before) * np.log(filled / before)
            rows += [
                (segment, k + 1, then[k], now[k], before[k], share[k], terms[k], terms.sum())
                for k in range(len(then))
            ]
        names = ("reference_rows", "rows", "reference_share", "share", "term", "psi")
        return _columns(rows, "segment", "band", *names)

    def calibration(self, kind, bins, strategy, model, segment, class_):
        top = self.case.task == "multiclass" and class_ is None
        ties = self.sample(model, segment).ties("top" if top else self._column(class_), True)
        if kind == "isotonic":
            bin_ = ties.isotonic_blocks()
        elif strategy == "uniform":
            bin_ = -uniform_bin(ties.scores, bins)
        else:
            bin_ = _holds_middle(ties, bins)
        bin_ = np.unique(-bin_, return_inverse=True)[1]
        rows, positives = np.bincount(bin_, ties.mass), np.bincount(bin_, ties.pos)
        predicted = np.bincount(bin_, ties.mass * ties.scores) / rows
        return {
            "rows": rows,
            "positives": positives,
            "predicted": predicted,
            "observed": positives / rows,
        }

    def decision_curve(self, risks, model, segment, class_):
        sample, column = self.sample(model, segment), self._column(class_)
        chances = (sample.chances if self.case.score_kind == "logit" else sample.scores)[:, column]

        def benefit(flagged):
            cells = outcomes(sample.truth[:, column], np.array(flagged), sample.mass, axis=1)
            return label_metrics(*cells, np.array(risks))["net_benefit"]

        return {
            "risk": risks,
            "net_benefit": benefit([passes(chances, risk) for risk in risks]),
            "treat_all": benefit([np.ones(len(chances), bool) for _ in risks]),
            "treat_none": np.zeros(len(risks)),
        }

    def backtest(self, bands, model, class_):
        ties = self._ties(model, None, class_, True)
        if bands is None and self.case.segments:
            grades = {name: self._ties(model, name, class_, True) for name in self.case.segments}
            parts = {name: (grade, slice(None)) for name, grade in grades.items()}
        else:
            band = self._band(ties, bands or (50 if len(ties.scores) <= 50 else 10))
            parts = {str(k + 1): (ties, band == k) for k in np.unique(band)}
        parts[None] = ties, slice(None)
        rows = []
        for grade, (scored, inside) in parts.items():
            size, defaults = scored.mass[inside].sum(), scored.pos[inside].sum()
            chance = min((scored.mass * scored.scores)[inside].sum() / size, 1)
            rows.append((grade, size, defaults, defaults / size, chance))
        table = _columns(rows, "grade", "rows", "defaults", "default_rate", "mean_probability")
        if self.case.weight is None and self.case.cluster is None:
            size, defaults, chance = (
                np.array(table[k]) for k in ("rows", "defaults", "mean_probability")
            )
            table["binomial_p"] = stats.binom.sf(defaults - 1, size, chance)
            table["jeffreys_p"] = stats.beta.cdf(chance, defaults + 0.5, size - defaults + 0.5)
        return table


def _columns(rows, *names):
    return {name: [row[k] for row in rows] for k, name in enumerate(names)}


def _just_past(score, lower):
    if score.dtype.kind != "f":
        return int(score) + (-1 if lower else 1)
    return np.nextafter(score, score.dtype.type(-np.inf if lower else np.inf))


def _holds_middle(ties, bands):
    """The equally full band that holds each tie's middle; on the line, the less risky."""
    middles = (ties.mass.cumsum() - ties.mass / 2) / ties.total
    return np.minimum(np.floor(middles * bands + 1e-9), bands - 1)


def _banded(ties, band):
    numbers, first, entry = np.unique(band, return_index=True, return_inverse=True)
    return {
        "band": numbers + 1,
        "min_score": np.minimum.reduceat(ties.scores, first),
        "max_score": np.maximum.reduceat(ties.scores, first),
        "rows": np.bincount(entry, ties.mass),
        "positives": np.bincount(entry, ties.pos),
        "negatives": np.bincount(entry, ties.neg),
    }


def _effective_rows(case):
    """Kish's number, in which a count repeats its row."""
    weight = 1 if case.weight is None else case.weight
    return case.mass.sum() ** 2 / (case.mass * weight).sum()
