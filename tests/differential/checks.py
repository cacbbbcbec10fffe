"""Check one case: against brute force, each part against that part alone, and path against path."""

import traceback
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from tests.differential import paths
from tests.differential.cases import Model
from tests.differential.comparing import UNCERTAINTY, as_arrays, differences, rows_where, without
from tests.differential.definitions import FITTED, LABEL_METRICS, is_per_class, split_average
from tests.differential.drawing import pick
from tests.differential.oracle import Oracle
from tests.differential.questions import Question, draw_metrics, draw_questions

RESAMPLED = ("kappa_linear", "kappa_quadratic", "recall_at_fpr_0.2", "recall_at_precision_0.75",
             "precision_at_top_10")  # fmt: skip


class Trial:
    """`run()` gives a line for each disagreement, so that one fault hides no other."""

    def __init__(self, rng, case, folder):
        self.rng, self.case, self.folder = rng, case, folder
        self.oracle = Oracle(case)
        self.counted = self.oracle.case
        self.chosen_metrics = draw_metrics(rng, case)
        self.faults, self.answers = [], []

    def run(self):
        with self._step("in memory"):
            self._against_brute_force()
        if self.answers:
            for check in (self._segment_alone, self._model_alone, self._class_alone, self._path):
                with self._step(check.__name__.strip("_")):
                    check()
        return self.faults

    @contextmanager
    def _step(self, title):
        try:
            yield
        except Exception:
            self.faults.append(f"{title}: {traceback.format_exc(limit=-3)}")

    def _expect(self, title, actual, expected):
        self.faults += [f"{title}: {line}" for line in differences(actual, expected, self.counted)]

    def _ask(self, question, evaluation):
        answer = question.answer(evaluation)
        return None if answer is None else as_arrays(answer)

    def _against_brute_force(self):
        evaluation = paths.in_memory(self.case, self.chosen_metrics, self.folder)
        self._check_outline(evaluation)
        self.metrics = self.chosen_metrics or list(dict.fromkeys(evaluation.metrics()["metric"]))
        for question in draw_questions(self.rng, self.oracle, self.metrics):
            with self._step(question):
                answer = self._ask(question, evaluation)
                self.answers.append((question, answer))
                expected = getattr(self.oracle, question.method)(**question.keywords)
                if question.method == "metrics":
                    self.figures = answer
                    answer = rows_where(answer, ~np.isin(answer["metric"], FITTED))
                self._expect(question, answer, expected and as_arrays(expected))
                self._check_order(question, answer)

    def _check_outline(self, evaluation):
        case = self.counted
        assert evaluation.task == case.task
        assert evaluation.models == self.oracle.models
        assert evaluation.rows == (len(case) if case.count is None else case.count.sum())
        assert sorted(evaluation.segments) == sorted(case.segments)
        assert sorted(evaluation.classes) == sorted(case.classes)

    def _check_order(self, question, answer):
        """Worst first. The order among equals is free."""
        if question.method == "confused_pairs":
            assert (np.diff(answer["rows"]) <= 0).all()
        elif question.method == "worst_classes":
            sign = -1 if question.keywords["metric"] == "fnr" else 1
            assert (sign * np.diff(answer["value"]) >= 0).all()

    def _alone(self, part, metrics):
        """A part is told what the whole could see for itself."""
        part = replace(
            part, container="numpy", states_kind=True, states_classes=True, one_hot=False
        )
        return paths.in_memory(part, metrics)

    def _expect_part(self, title, within, alone, *unlike):
        """`unlike` names the columns in which the two differ by their nature."""
        if alone is not None:
            alone = without(alone, *unlike)
        if within is not None and alone is not None and "method" in alone:
            # Resamples are dealt over all the rows and models, so a part's draws are not its own.
            within, alone = (
                t | _blanked(t, np.isin(t["metric"], RESAMPLED)) for t in (within, alone)
            )
        self._expect(title, within, alone)

    def _segment_alone(self):
        if not self.counted.segments:
            return
        name = pick(self.rng, list(self.counted.segments))
        part = replace(self.counted.segments[name], groupings={})
        if part.task == "multilabel" and (part.truth.sum(axis=1) == 1).all():
            return  # Alone, these rows may be multi-class.
        evaluation = self._alone(part, self.metrics)
        for question, answer in self.answers:
            if question.method in ("metrics", "compare"):
                alone = self._ask(question, evaluation)
                within = rows_where(answer, answer["segment"] == name)
            elif question.keywords.get("segment") == name:
                unsplit = Question(question.method, question.keywords | {"segment": None})
                within, alone = answer, self._ask(unsplit, evaluation)
            else:
                continue
            self._expect_part(f"segment {name} alone, {question}", within, alone, "segment")

    def _model_alone(self):
        if len(self.counted.models) == 1:
            return
        model = pick(self.rng, self.counted.models)
        evaluation = self._alone(replace(self.counted, models=[model]), self.metrics)
        alone = self._ask(Question("metrics", {}), evaluation)
        within = rows_where(self.figures, self.figures["model"] == model.name)
        self._expect_part(f"model {model.name} alone", within, alone)

    def _class_alone(self):
        """One class against the rest is a binary task."""
        case = self.counted
        metrics = [name for name in self.metrics if is_per_class(name, case.task)]
        if case.task == "multiclass":
            # It takes its risk from a threshold, which only the binary task has.
            metrics = [name for name in metrics if name != "net_benefit"]
        if not metrics:
            return
        column, model = self.rng.integers(len(case.labels)), pick(self.rng, case.models)
        sample, name = self.oracle.sample(model.name), case.classes[column]
        scores = None if model.scores is None else sample.scores[:, column]
        given = model.predictions is not None or case.task == "multiclass"
        binary = Model(model.name, scores, sample.predicted[:, column] if given else None)
        part = replace(
            case, task="binary", labels=[0, 1], truth=sample.truth[:, column], models=[binary]
        )
        alone = self._ask(Question("metrics", {}), self._alone(part, metrics))
        figures = self.figures
        wanted = (figures["model"] == model.name) & (figures["class"] == name)
        within = rows_where(figures, wanted & np.isin(figures["metric"], metrics))
        if case.task == "multiclass":
            # A class that a segment neither has nor predicts has no label metrics there.
            unseen = self._segments_without(column, model.name)
            within, alone = (_less_label_metrics(table, unseen) for table in (within, alone))
        self._expect_part(f"class {name} alone", within, alone, "class", "note")

    def _segments_without(self, column, model):
        samples = {name: self.oracle.sample(model, name) for name in (None, *self.counted.segments)}
        return [name for name, s in samples.items() if not (s.truth | s.predicted)[:, column].any()]

    def _path(self):
        case = self.case
        with paths.by_other_path(self.rng, case, self.chosen_metrics, self.folder) as evaluation:
            self._check_outline(evaluation)
            for question, expected in self.answers:
                with self._step(f"{case.path}, {question}"):
                    answer = self._ask(question, evaluation)
                    has_figures = question.method in ("metrics", "compare", "gaps")
                    if has_figures and case.path != "accumulator":
                        answer, expected = _less_what_needs_rows(answer, expected)
                    self._expect(f"{case.path}, {question}", answer, expected)


def _less_label_metrics(table, segments):
    left_out = np.isin(table["segment"], segments) & np.isin(table["metric"], LABEL_METRICS)
    return rows_where(table, ~left_out)


def _blanked(table, rows, more=()):
    """The columns that describe the uncertainty, without their values in these rows."""
    names = [name for name in (*UNCERTAINTY, "method", "note", *more) if name in table]
    return {
        name: np.where(rows, None if table[name].dtype == object else np.nan, table[name])
        for name in names
    }


def _less_what_needs_rows(answer, expected):
    """The manual lets an engine leave out resampling and the gaps of scores, if a note says so."""
    if len(answer["note"]) != len(expected["note"]):
        return answer, expected
    left_out = np.array(["in memory" in (note or "") for note in answer["note"]], bool)
    excusable = np.isin(answer["metric"], RESAMPLED)
    if "gap" in answer:
        stems = [split_average(name)[0] for name in answer["metric"]]
        excusable |= ~np.isin(stems, LABEL_METRICS)
    return (table | _blanked(table, left_out & excusable, ["gap"]) for table in (answer, expected))
