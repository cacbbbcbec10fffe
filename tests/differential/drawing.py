"""Draw a random case. Every case is input with one plausible reading, which clfeval must accept."""

from dataclasses import replace

import numpy as np

from tests.differential.cases import Case, Model

# Numbers of rows at which clfeval changes its method, and how often a case lies beside each.
SIZE_LIMITS = {2000: 4, 2048: 4, 4096: 4, 8192: 2, 10_000: 1, 20_000: 0.5, 50_000: 0.2,
               65_536: 0.6, 100_000: 0.2, 131_072: 0.2, 250_000: 0.2, 262_144: 0.3}  # fmt: skip
# Likewise for classes, whose limits are 8, 32, 64, 127 and 180.
CLASS_COUNTS = {3: 40, 4: 25, 5: 15, 8: 3, 9: 3, 31: 1, 33: 1, 65: 0.5, 129: 0.3, 181: 0.3}
CONTAINERS = {"numpy": 5, "lists": 1, "pandas": 2, "polars": 2, "arrow": 1, "csv": 1, "parquet": 1}
PATHS = {"accumulator": 8, "parquet batches": 3, "csv batches": 1, "lazy batches": 2, "dask": 1}
MOST_SCORES = 800_000


def pick(rng, choices):
    """One of a list's items, or one of a dict's keys as often as its value says."""
    items = list(choices)
    odds = np.array(list(choices.values()) if isinstance(choices, dict) else [1] * len(items))
    return items[rng.choice(len(items), p=odds / odds.sum())]


def draw_case(rng, rows=None):
    rows = rows or _size(rng)
    task = pick(rng, {"binary": 5, "multiclass": 3, "multilabel": 2})
    labels = _labels(rng, task, rows)
    container = pick(rng, CONTAINERS)
    groupings = _groupings(rng, rows, many=len(labels) <= 5 and rows <= 10_000)
    group = np.zeros(rows, int)
    if groupings:
        group = np.unique(groupings["region"], return_inverse=True)[1]
    truth = _truth(rng, task, len(labels), group)
    kind = pick(rng, {"probability": 4, "logit": 2, "rank": 5})
    dtype = _dtype(rng, task, kind, container, rows)
    case = Case(
        task,
        labels,
        truth,
        models=[],
        score_kind=kind,
        lower=kind == "rank" and rng.random() < 0.4,
        weight=_weights(rng, group) if rng.random() < 0.4 else None,
        count=rng.integers(pick(rng, [0, 1, 1]), 5, rows) if rng.random() < 0.2 else None,
        cluster=rng.integers(pick(rng, [2, 8, 60]), size=rows) if rng.random() < 0.15 else None,
        groupings=groupings,
        container=container,
    )
    if case.count is not None:
        case.count[0] = 1
    case = replace(case, models=_models(rng, case, dtype, group))
    case = replace(case, nulls=_nulls(rng, case), path=_path(rng, case, dtype))
    counted = case.counted()
    return replace(case, threshold=_threshold(rng, counted), **_statements(rng, counted))


def _size(rng):
    size = pick(rng, {"tiny": 15, "small": 65, "at a limit": 20})
    if size == "at a limit":
        return pick(rng, SIZE_LIMITS) + pick(rng, [-1, 0, 1, 37, 1500])
    return int(rng.integers(2, 16) if size == "tiny" else rng.integers(16, 500))


def _labels(rng, task, rows):
    if task == "binary":
        return pick(rng, [[0, 1], [False, True], [-1, 1], ["good", "bad"], [7, 3]])
    if task == "multilabel":
        size = pick(rng, {2: 3, 3: 4, 4: 2, 9: 1}) if rows < 50_000 else 2
        return [f"tag{letter}" for letter in "abcdefghi"[:size]]
    size = min(pick(rng, CLASS_COUNTS), max(3, MOST_SCORES // rows // 4))
    words = [f"{word}{'s' * k}" for k in range(37) for word in ("ant", "Bee", "cow", "Doe", "eel")]
    spellings = [range(size), range(-1, size - 1), range(2, 2 + 4 * size, 4), words[:size]]
    return sorted(pick(rng, spellings))


def _groupings(rng, rows, many):
    size = pick(rng, {0: 8, 1: 0.5, 2: 5, 3: 5, 30: 1 if many else 0})
    if not size:
        return {}
    odds = rng.dirichlet(np.full(size, 2.0))
    region = rng.choice(size, rows, p=odds)
    if rng.random() < 0.3:
        region.sort()
    groupings = {"region": pick(rng, [region * 5, np.char.add("r", region.astype(str))])}
    if size <= 3 and many and rng.random() < 0.3:
        groupings["channel"] = rng.choice(["shop", "web"], rows)
    return groupings


def _truth(rng, task, classes, group):
    """Base rates differ by segment, and in some a class is absent or the only one."""
    groups = group.max() + 1
    if task == "multiclass":
        odds = rng.random((groups, classes)) + 0.05
        odds[rng.random(odds.shape) < 0.1] = 0
        odds[:, rng.random(classes) < 0.1] = 0
        odds[odds.sum(axis=1) == 0, 0] = 1
        bounds = odds.cumsum(axis=1) / odds.sum(axis=1, keepdims=True)
        return (rng.random((len(group), 1)) > bounds[group, :-1]).sum(axis=1)
    width = 1 if task == "binary" else classes
    rates = rng.choice(
        [0, 0.03, 0.3, 0.5, 0.9, 1], (groups, width), p=[0.05, 0.1, 0.4, 0.3, 0.1, 0.05]
    )
    truth = rng.random((len(group), width)) < rates[group]
    if task == "binary":
        return truth[:, 0]
    if truth[0].sum() == 1:
        # Truth that is one-hot in every row may be multi-class.
        truth[0] = False
    return truth


def _dtype(rng, task, kind, container, rows):
    odds = {"float64": 5}
    if container not in ("lists", "csv"):
        odds["float32"] = 3
    # Among many coarse logits, two softmaxes can be equal in theory and differ by rounding.
    coarse_softmax = task == "multiclass" and kind == "logit" and rows > 100
    if container in ("numpy", "pandas") and not coarse_softmax:
        odds["float16"] = 2
    if kind == "rank":
        odds["int64"] = 2
        if container not in ("lists", "csv"):
            odds |= {"int8": 0.4, "uint8": 0.4, "int32": 0.5, "uint64": 0.4}
    return np.dtype(pick(rng, odds))


def _weights(rng, group):
    rows = len(group)
    shape = pick(rng, ["even", "skewed", "whole", "constant", "by segment"])
    weight = rng.uniform(0.2, 3, rows)
    if shape == "skewed":
        weight = 10 ** rng.uniform(-2, 2, rows)
    elif shape == "whole":
        weight = rng.integers(1, 4, rows).astype(float)
    elif shape == "constant":
        weight = np.full(rows, 0.1)
    elif shape == "by segment":
        weight *= rng.choice([1e-2, 1, 1e2], group.max() + 1)[group]
    if rng.random() < 0.2:
        weight[1:][rng.random(rows - 1) < 0.1] = 0
    return weight * pick(rng, {1: 6, 1e-6: 1, 1e9: 1, 1e-100: 0.5, 1e100: 0.5})


def _models(rng, case, dtype, group):
    most = 3 if len(case) * len(case.labels) < 20_000 else 2
    outputs = [
        pick(rng, {"scores": 6, "both": 2, "predictions": 2})
        for _ in range(min(pick(rng, {1: 5, 2: 4, 3: 1}), most))
    ]
    # clfeval lists the models that have scores first.
    outputs.sort(key=lambda output: output == "predictions")
    models = []
    for name, output in zip(("first", "second", "third"), outputs, strict=False):
        signal = _signal(rng, case)
        scores = None if output == "predictions" else _scores(rng, case, signal, dtype, group)
        predictions = None if output == "scores" else _predictions(rng, case, signal, scores)
        models.append(Model(name, scores, predictions))
    return models


def _signal(rng, case):
    """A column for each class, with higher values where the class is true."""
    truth = case.truth.reshape(len(case), -1)
    if case.task == "multiclass":
        truth = truth == np.arange(len(case.labels))
    return rng.normal(size=truth.shape) + pick(rng, {0: 1, 1: 5, 2.5: 3, 12: 1}) * (truth - 0.5)


def _predictions(rng, case, signal, scores):
    if case.task != "multiclass":
        cut = rng.choice([-99, 0, 1, 99], signal.shape[1], p=[0.07, 0.6, 0.23, 0.1])
        return (signal > cut).reshape(case.truth.shape)
    if scores is None:
        never = 99 * (rng.random(signal.shape[1]) < pick(rng, [0, 0.3, 0.8]))
        return (signal - never).argmax(axis=1)
    # Labels that mostly disagreed with the scores would suggest that the columns are mixed up.
    best = scores.argmin(axis=1) if case.lower else scores.argmax(axis=1)
    return np.where(np.arange(len(case)) % 10 == 9, signal.argmax(axis=1), best)


def _scores(rng, case, signal, dtype, group):
    if case.task == "multiclass" and case.score_kind != "rank":
        return _class_scores(rng, case.score_kind, signal).astype(dtype)
    position = 1 / (1 + np.exp(signal if case.lower else -signal))
    steps = pick(rng, {None: 5, 2: 1, 10: 2, 100: 2})
    if steps:
        position = np.round(position * steps) / steps
    ranges = _ranges(case.score_kind, dtype)
    scores, mixed = np.empty(signal.shape, dtype), rng.random() < 0.7
    spread = pick(rng, ranges)
    for column in range(signal.shape[1]):
        for code in range(group.max() + 1):
            spread = pick(rng, ranges) if mixed else spread
            scores[group == code, column] = spread(position[group == code, column])
    return scores[:, 0] if case.task == "binary" else scores


def _ranges(kind, dtype):
    """Ways to spread positions from 0 to 1 over scores."""
    if kind == "probability":
        plain = [lambda x: x] * 4
        return [*plain, lambda x: x**30, lambda x: 0.1 + 0.2 * x, lambda x: 0 * x, np.round]
    if kind == "logit":
        plain = [lambda x: 12 * x - 6] * 3
        return [*plain, lambda x: 1 + 4 * x, lambda x: -9 + 8 * x, lambda x: 0 * x]
    if dtype.kind == "f":
        huge, tiny = float(np.finfo(dtype).max) / 2, float(np.finfo(dtype).smallest_subnormal)
        return [
            lambda x: x,
            lambda x: 0.1 + 0.2 * x,
            lambda x: 0.2 * x - 0.05,
            lambda x: 300 + 550 * x,
            lambda x: -900 + 850 * x,
            lambda x: 0 * (x - 0.5),  # Zeros of both signs.
            lambda x: huge * x,
            lambda x: huge * (2 * x - 1),
            lambda x: tiny * 500 * (2 * x - 1),
        ]
    least, most = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)

    def between(low, high):
        return lambda x: low + (x * 1000).astype(int).astype(object) * (high - low) // 1000

    ends = [(0, 100), (20, 25), (0, 0), (max(least, -50), 50), (least, most), (most - 100, most)]
    return [between(low, high) for low, high in ends]


def _class_scores(rng, kind, signal):
    rows, classes = signal.shape
    logits = signal + rng.normal(size=classes) + rng.normal(size=(rows, 1))
    if rng.random() < 0.3:
        logits = logits[rng.integers(min(rows, 12), size=rows)]
    if kind == "logit":
        return logits
    odds = np.exp(logits)
    if rng.random() < 0.2:
        odds[:, rng.integers(classes)] = 0
    chances = odds / odds.sum(axis=1, keepdims=True)
    # The votes of a small forest tie within rows as well as between them.
    return rng.multinomial(10, chances) / 10 if rng.random() < 0.3 else chances


def _nulls(rng, case):
    if rng.random() > 0.2:
        return {}
    columns = ["truth", *case.groupings]
    columns += [name for name in ("weight", "count", "cluster") if getattr(case, name) is not None]
    columns += [model.name for model in case.models if model.scores is not None]
    columns += [f"{model.name}says" for model in case.models if model.predictions is not None]
    nulls = {pick(rng, columns): rng.random(len(case)) < 0.1 for _ in range(2)}
    for withheld in nulls.values():
        withheld[0] = False
    return nulls


def _path(rng, case, dtype):
    odds = dict(PATHS)
    if dtype not in ("float64", "int64"):
        del odds["csv batches"]
    if dtype == "float16":
        del odds["parquet batches"], odds["lazy batches"]
    if case.cluster is not None:
        del odds["dask"]
    return pick(rng, odds)


def _threshold(rng, counted):
    scores = counted.models[0].scores
    if scores is None or counted.task == "multiclass":
        return None
    occurring = rng.choice(scores.ravel()).item()
    if counted.score_kind == "probability":
        return pick(rng, [None, None, 0.3, 0.7, occurring])
    return pick(rng, [None, 0.3, occurring, occurring])


def _statements(rng, counted):
    """Leave out `score_kind` and `classes` at times, where the rows alone settle them."""
    scored = [model.scores for model in counted.models if model.scores is not None]
    predicted = [model.predictions for model in counted.models if model.predictions is not None]
    if counted.score_kind == "rank":
        # Scores just outside 0 to 1 could be probabilities with a rounding error.
        kind_shows = counted.lower or all(s.min() < -0.04 or s.max() > 2 for s in scored)
    else:
        # Beside predictions, high scores could be the confidence of the predicted class.
        kind_shows = counted.score_kind == "probability" and not (
            predicted and any(scores.min() >= 0.5 for scores in scored)
        )
    classes_show, one_hot = True, False
    if counted.task != "multilabel":
        seen = [counted.truth] if scored else [counted.truth, *predicted]
        classes_show = len(np.unique(seen)) == len(counted.labels)
        classes_show &= len(np.unique(counted.truth)) >= min(3, len(counted.labels))
    if counted.task == "multiclass" and counted.score_kind == "probability" and not predicted:
        one_hot = rng.random() < 0.2
    unnamed = counted.container in ("numpy", "lists") and (one_hot or counted.task == "multilabel")
    return {
        "states_kind": not kind_shows or rng.random() < 0.3,
        "states_classes": unnamed or not classes_show or rng.random() < 0.3,
        "one_hot": one_hot,
    }
