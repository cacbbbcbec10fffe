import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from pytest import approx
from sklearn import metrics as sk

import clfeval
from clfeval.core import threads
from clfeval.core.scores import Scores
from clfeval.io.numbers import read_scores
from clfeval.io.origin import Origin
from clfeval.metrics.ranking import average_precision, ks, roc_auc
from clfeval.summaries.keys import KeyCode
from clfeval.summaries.sorted_rows import SortedRows, rank
from clfeval.summaries.sorting import sort_with_order
from tests.samples import pair_credit

LONG = 300_000


def scores_of(values):
    return read_scores(values, Origin("score"))


@settings(max_examples=300)
@given(st.data(), st.sampled_from(["f2", "f4", "f8", "i1", "i4", "i8", "u1", "u8"]), st.booleans())
def test_keys_lose_no_bit_of_any_score(data, dtype, lower):
    finite = hnp.from_dtype(np.dtype(dtype), allow_nan=False, allow_infinity=False)
    score = data.draw(hnp.arrays(dtype, st.integers(2, 12), elements=finite))
    truth = np.arange(len(score)) % 2 == 0
    ranking = rank(scores_of(score), truth, lower=lower)
    assert ranking.whole().scores.tolist() == sorted(set(score.tolist()), reverse=not lower)
    area = pair_credit(truth, score).mean()
    assert roc_auc(ranking) == approx(1 - area if lower else area)


@pytest.mark.parametrize("cores", [1, 4])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("shape", ["distinct", "float32", "grades", "one huge tie", "last bits"])
def test_blocks_and_threads_against_counting(shape, weighted, cores, monkeypatch):
    monkeypatch.setattr(threads.os, "sched_getaffinity", lambda _: range(cores), raising=False)
    rng = np.random.default_rng(0)
    truth = np.zeros(LONG, bool)
    truth[rng.choice(LONG, 60, replace=False)] = True
    plain = rng.normal(size=LONG) + truth
    score = {
        "distinct": plain,
        "float32": plain.astype(np.float32),
        "grades": np.rint(plain * 3).astype(int),
        "one huge tie": np.where(np.abs(plain) < 1.2, 0.0, plain),
        "last bits": np.append(1 + np.rint(plain[:-1] * 999) * 2.0**-52, 1e-200),
    }[shape]
    weight = rng.random(LONG) if weighted else np.ones(LONG)
    ranking = rank(scores_of(score), truth, weight if weighted else None)
    assert len(ranking.store.groups) > 1

    def share(rows, among):
        return weight[rows & among].sum() / weight[among].sum()

    # Every pair and every threshold that matters, one positive at a time.
    cuts, pos_weight = score[truth], weight[truth]
    beaten = [share(score < cut, ~truth) + share(score == cut, ~truth) / 2 for cut in cuts]
    assert roc_auc(ranking) == approx(np.average(beaten, weights=pos_weight), rel=1e-10)
    precisions = [share(truth, score >= cut) for cut in cuts]
    assert average_precision(ranking) == approx(
        np.average(precisions, weights=pos_weight), rel=1e-10
    )
    gap = max(share(score >= cut, truth) - share(score >= cut, ~truth) for cut in cuts)
    assert ks(ranking) == approx(gap, rel=1e-10)


@pytest.mark.parametrize("decimals", [1, 12])
def test_segments_of_very_different_sizes(decimals):
    rng = np.random.default_rng(0)
    sizes = [150_000, 3, 70_000, 40_000, 0, *[500] * 150, 2]
    group = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    truth = rng.random(len(group)) < 0.4
    score = (rng.normal(size=len(group)) + truth).round(decimals)
    ranking = SortedRows(scores_of(score), truth, group=group, groups=len(sizes)).ranking()
    for code in (0, 2, 3, 5, 154):
        rows = group == code
        assert roc_auc(ranking)[code] == approx(sk.roc_auc_score(truth[rows], score[rows]))
        assert average_precision(ranking)[code] == approx(
            sk.average_precision_score(truth[rows], score[rows])
        )
    assert np.isnan(roc_auc(ranking)[4])


@pytest.mark.parametrize("spread", [3, 2**20, 2**62])
def test_keys_that_collide_in_their_high_bits_are_put_right(spread):
    keys = np.random.default_rng(0).integers(spread, size=LONG, dtype=np.uint64)
    keys[0] = 2**63
    ordered, order = sort_with_order(keys, 64)
    assert (order == keys.argsort(kind="stable")).all()
    assert (ordered == np.sort(keys)).all()


def long_evaluation(_=None):
    rng = np.random.default_rng(0)
    score = rng.random(LONG)
    truth, weight = rng.random(LONG) < score, rng.random(LONG)
    return (
        clfeval.evaluate(truth=truth, score=score, weight=weight).metrics().drop_nans("low").rows()
    )


def test_results_are_the_same_to_the_bit_on_any_number_of_threads(monkeypatch):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(long_evaluation, range(2))
    monkeypatch.setenv("CLFEVAL_THREADS", "1")
    assert threads.thread_count() == 1
    assert first == second == long_evaluation()


def long_area():
    score = np.random.default_rng(0).random(LONG * 2)
    return clfeval.roc_auc_score(np.arange(LONG * 2) % 2, score)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_worker_can_use_threads_after_its_parent_has():
    expected, context = long_area(), multiprocessing.get_context("fork")
    answers = context.Queue()
    worker = context.Process(target=lambda: answers.put(long_area()), daemon=True)
    worker.start()
    assert answers.get(timeout=60) == expected
    worker.join()


@pytest.mark.parametrize(("rows", "decimals"), [(500, 1), (500, 12), (150_000, 4)])
@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
def test_other_weights_need_no_new_sort(rows, decimals, dtype):
    rng = np.random.default_rng(0)
    truth, weights = rng.random(rows) < 0.3, rng.integers(200, size=(2, rows)).astype(dtype)
    score = (rng.normal(size=rows) + truth).round(decimals)
    ranking = SortedRows(scores_of(score), truth, keep_order=True).reweighted(weights)
    for ours, theirs in (
        (roc_auc, sk.roc_auc_score),
        (average_precision, sk.average_precision_score),
    ):
        expected = [theirs(truth, score, sample_weight=drawn.astype(float)) for drawn in weights]
        assert ours(ranking) == approx(expected, rel=1e-12)
    assert ks(ranking) == approx([ks(rank(scores_of(score), truth, 1.0 * w)) for w in weights])


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("values", [[0.0, -0.0], [0.25, 0.5, 3], [-3, -0.5], [-2, 0, 0.5]])
@pytest.mark.parametrize("room", [2.0**-10, 1, 100])
def test_keys_need_only_bounds(values, room, lower, dtype):
    values = np.array(values, dtype)
    bounds = min(values.min(), dtype(-room)), max(values.max(), dtype(room))
    code = KeyCode(Scores(values, *bounds), lower)
    keys = np.sort(code.keys(values, np.zeros(len(values), bool)))
    assert code.scores(keys).tolist() == sorted(values.tolist(), reverse=not lower)
