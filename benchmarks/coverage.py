"""How often the intervals hold the truth, and how often equal models test as different.

python -m benchmarks.coverage [RUNS] [DESIGN ...]
"""

import sys

import numpy as np
from scipy.special import expit

import clfeval

METRICS = ["roc_auc", "average_precision", "f1", "mcc", "recall", "brier", "ks", "accuracy"]
# Rows, and the intercept that sets the share of positives.
DESIGNS = {
    "plain": (1500, -1.52),
    "weighted": (1500, -1.52),
    "250 clusters": (1500, -1.52),
    "30 events": (120, -1.52),
    "10 events": (40, -1.52),
    "30 rare events": (1500, -4.95),
    "10 rare events": (500, -4.95),
}
POPULATION = 6_000_000


def sample(design, rows, rng):
    """Two equally good models with an AUC near 0.8, as keywords for evaluate()."""
    options = {}

    def noise():
        if design != "250 clusters":
            return rng.normal(size=rows)
        return (rng.normal(size=rows // 6).repeat(6) + rng.normal(size=rows)) / np.sqrt(2)

    seen = 1.5 * noise()
    intercept = DESIGNS[design][1]
    truth = rng.random(rows) < expit(intercept + seen + 0.7 * noise())
    score = {name: expit(intercept + 0.85 * (seen + 0.5 * noise())) for name in "ab"}
    if design == "weighted":
        # As when positives were oversampled, and other things too.
        options["weight"] = rng.lognormal(0, 0.6, rows) * np.where(truth, 1, 1.5)
    if design == "250 clusters":
        options["cluster"] = np.arange(rows) // 6
    threshold = 0.03 if "rare" in design else 0.3
    return {"truth": truth, "score": score, "threshold": threshold, "metrics": METRICS, **options}


def simulate(design, runs):
    rng = np.random.default_rng([2027, list(DESIGNS).index(design)])
    whole = clfeval.evaluate(**sample(design, POPULATION, rng), intervals="none")
    truths = whole.metrics()["value"].to_numpy().reshape(2, -1).mean(axis=0)
    covered, alarms = [], []
    for _ in range(runs):
        ev = clfeval.evaluate(**sample(design, DESIGNS[design][0], rng))
        low, high = ev.metrics().filter(model="a").select("low", "high").to_numpy().T
        covered.append(np.where(np.isnan(low), np.nan, (low <= truths) & (truths <= high)))
        p_value = ev.compare()["p_value"].to_numpy()
        alarms.append(np.where(np.isnan(p_value), np.nan, p_value < 0.05))
    facts = f"{whole['prevalence'].value:.0%} | {truths[0]:.2f}"
    return facts, np.nanmean(covered, axis=0), np.nanmean(alarms, axis=0)


def main():
    runs = int(sys.argv[1]) if sys.argv[1:] else 2000
    found = {design: simulate(design, runs) for design in sys.argv[2:] or DESIGNS}
    for title, part in (("Coverage, %", 1), ("False alarms, %", 2)):
        print(
            f"\n| {title} | Rows | Positives | AUC | "
            + " | ".join(f"`{m}`" for m in METRICS)
            + " |"
        )
        print("|---" * (4 + len(METRICS)) + "|")
        for design, result in found.items():
            rates = " | ".join(f"{100 * rate:.1f}" for rate in result[part])
            print(f"| {design} | {DESIGNS[design][0]:,} | {result[0]} | {rates} |")


if __name__ == "__main__":
    main()
