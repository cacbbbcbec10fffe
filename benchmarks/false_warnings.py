"""How often the report warns about sound models, and how often it catches faulty ones.

    python benchmarks/false_warnings.py

Exits with 1 if 5% or more of the sound models of some size get a warning, or if a plain fault is
caught less than 90% of the time.
"""

import argparse
import sys

import numpy as np
from scipy.special import expit, logit, softmax

import clfeval

BINARY = ["roc_auc", "calibration_intercept", "calibration_slope", "ece", "brier", "kappa"]
MULTICLASS = ["roc_auc_macro", "accuracy", "ece", "brier", "kappa"]
PREVALENCES = (0.02, 0.1, 0.3, 0.5)
# The classes' scores lie this many standard deviations apart, which gives an AUC of 0.80.
SEPARATION = 1.2
SEGMENTS = 5
CLASSES = 4


def log_odds(rng, truth, prevalence, separation=SEPARATION):
    """The true log odds, given a normal marker that is higher among the positives."""
    marker = rng.standard_normal(len(truth)) + separation * truth
    return logit(prevalence) + separation * (marker - separation / 2)


def binary(rng, rows, prevalence, fault=None):
    """A calibrated champion and an equally good challenger, alike in every segment.

    The evaluation includes a back-test, and each segment's stability against the first.
    """
    truth = rng.random(rows) < prevalence
    segment = rng.integers(SEGMENTS, size=rows)
    champion, challenger = (log_odds(rng, truth, prevalence) for _ in range(2))
    if fault:
        challenger = fault(rng, challenger, truth, prevalence, segment)
    score = {"champion": expit(champion), "challenger": expit(challenger)}
    ev = clfeval.evaluate(truth=truth, score=score, by=segment, metrics=BINARY)
    return ev.including(backtest=ev.backtest(10), stability=ev.stability(reference_segment=0))


def blemish(rng, z, truth, prevalence, segment):
    """Faults that a million rows make plain, but that are too small to matter."""
    return 1.03 * z + 0.05 + rng.normal(0, np.where(segment == 0, 0.3, 0.1))


def multiclass(rng, rows, sharpness=1.0):
    truth = rng.integers(CLASSES, size=rows)
    markers = rng.standard_normal((rows, CLASSES)) + SEPARATION * np.eye(CLASSES)[truth]
    score = softmax(sharpness * SEPARATION * markers, axis=1)
    segment = rng.integers(SEGMENTS, size=rows)
    return clfeval.evaluate(truth=truth, score=score, by=segment, metrics=MULTICLASS)


# What is done to the challenger's log odds z, and the words of the warning that should follow.
FAULTS = {
    "odds doubled": (lambda rng, z, y, p, s: z + np.log(2), "too high"),
    "odds halved": (lambda rng, z, y, p, s: z - np.log(2), "too low"),
    "log odds doubled": (lambda rng, z, y, p, s: 2 * z, "too extreme"),
    "scores shuffled": (lambda rng, z, y, p, s: rng.permutation(z), "than chance"),
    "scores reversed": (lambda rng, z, y, p, s: -z, "backward"),
    "AUC 0.66, not 0.80": (lambda rng, z, y, p, s: log_odds(rng, y, p, 0.6), "lower than"),
    "one segment shuffled": (
        lambda rng, z, y, p, s: np.where(s == 0, rng.permutation(z), z),
        "worse than in the other rows",
    ),
}


def share_warned(make, runs, words=""):
    return np.mean(
        [
            any(
                each.kind == "warning" and words in each.text
                for each in make()._document().findings()
            )
            for _ in range(runs)
        ]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=400, help="of each kind, at 1,000 rows")
    parser.add_argument("--large-runs", type=int, default=20, help="of each kind, at 1M rows")
    parser.add_argument("--fault-runs", type=int, default=50)
    arguments = parser.parse_args()
    rng, passed = np.random.default_rng(0), True

    print("Sound models that get any warning")
    for rows, runs in ((1_000, arguments.runs), (1_000_000, arguments.large_runs)):
        kinds = {f"{p:.0%} positive": lambda n=rows, p=p: binary(rng, n, p) for p in PREVALENCES}
        kinds["slightly off"] = lambda n=rows: binary(rng, n, 0.3, blemish)
        kinds[f"{CLASSES} classes"] = lambda n=rows: multiclass(rng, n)
        for name, make in kinds.items():
            share = share_warned(make, runs)
            passed &= share < 0.05
            print(f"  {rows:>9,} rows, {name:<13} {share:6.1%} of {runs}", flush=True)

    print("Faults that get their warning, at 1,000 rows (30% positive, for two classes)")
    faulty = {
        name: (lambda fault=fault: binary(rng, 1_000, 0.3, fault), words)
        for name, (fault, words) in FAULTS.items()
    }
    faulty["class logits doubled"] = (lambda: multiclass(rng, 1_000, 2.0), "too high")
    for name, (make, words) in faulty.items():
        share = share_warned(make, arguments.fault_runs, words)
        passed &= share >= 0.9
        print(f"  {name:<29} {share:6.1%} of {arguments.fault_runs}", flush=True)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
