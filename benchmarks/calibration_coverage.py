"""How often the calibration intervals hold the truth, and the tests cry wolf.

python benchmarks/calibration_coverage.py [--runs 1000]
"""

import argparse
from collections import defaultdict

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

import clfeval

METRICS = [
    "oe_ratio",
    "calibration_intercept",
    "calibration_slope",
    "brier_skill",
    "brier_uncertainty",
    "brier_discrimination",
    "brier_miscalibration",
    "ece",
    "mce",
    "ici",
]
TESTS = ["spiegelhalter_p_value", "hosmer_lemeshow_p_value"]
CURVES = ["bins", "isotonic", "smooth"]
# The rows, and the mean of the true log odds: about 25% positives, or about 30 in all.
DESIGNS = {
    "plain": (1500, -1.45),
    "weighted": (3000, -1.45),
    "clustered": (1500, -1.45),
    "rare": (3000, -5.4),
}
SPREAD = 1.3
# The slope and shift that turn the true log odds into each model's.
MODELS = {"calibrated": (1.0, 0.0), "miscalibrated": (1.5, 1.0)}


def scores(log_odds):
    return {name: expit(slope * log_odds + shift) for name, (slope, shift) in MODELS.items()}


def draw(design, rng):
    """The keywords of `evaluate` for one sample."""
    rows, centre = DESIGNS[design]
    risk, luck = rng.normal(size=(2, rows))
    keywords = {}
    if design == "clustered":
        keywords["cluster"] = cluster = np.arange(rows) % 250
        risk, luck = (np.array([risk, luck]) + rng.normal(size=(2, 250))[:, cluster]) / np.sqrt(2)
    log_odds = centre + SPREAD * risk
    truth = ndtr(luck) < expit(log_odds)
    if design == "weighted":  # Every positive is kept, and a third of the negatives.
        kept = truth | (rng.random(rows) < 1 / 3)
        truth, log_odds = truth[kept], log_odds[kept]
        keywords["weight"] = np.where(truth, 1, 3) * rng.lognormal(0, 0.4, len(truth))
    return {"truth": truth, "score": scores(log_odds), **keywords}


def population(design):
    """Each quantile of risk as a positive and a negative, weighted by their chances."""
    log_odds = DESIGNS[design][1] + SPREAD * ndtri((np.arange(200_000) + 0.5) / 200_000)
    return clfeval.evaluate(
        truth=np.repeat([1, 0], len(log_odds)),
        score=scores(np.tile(log_odds, 2)),
        weight=np.append(expit(log_odds), expit(-log_odds)),
        metrics=METRICS,
        intervals="none",
    )


def share_held(ev, everyone, model, kind):
    """The share of rows at whose score a table's interval holds the true rate."""
    table, (slope, shift) = ev.calibration(kind, model=model), MODELS[model]
    if kind == "bins":
        right = dict(everyone[model].select("score_from", "observed").iter_rows())
        true = np.array([right.get(each, np.nan) for each in table["score_from"]])
    else:
        # Five scores across each block, since its one interval speaks for them all.
        ends = logit(table.select("score_from", "score_to").to_numpy().T)
        true = expit((np.linspace(*ends, 11)[1::2] - shift) / slope)
    held = (table["low"].to_numpy() <= true) & (true <= table["high"].to_numpy())
    return np.average(np.atleast_2d(held).mean(axis=0), weights=table["rows"])


def simulate(design, runs):
    """The rate of coverage, or of p-values under 0.05, by row name and model."""
    rng, whole, found = np.random.default_rng(0), population(design), defaultdict(list)
    everyone = {model: whole.calibration(model=model) for model in MODELS}
    for _ in range(runs):
        ev = clfeval.evaluate(**draw(design, rng), metrics=METRICS + TESTS)
        for model in MODELS:
            for name in METRICS:
                own, true = ev.get(name, model=model), round(whole.get(name, model=model).value, 7)
                found[name, model].append(own.low <= true <= own.high)
            for kind in CURVES:
                found[kind, model].append(share_held(ev, everyone, model, kind))
            for name in TESTS:
                found[name, model].append(ev.get(name, model=model).value < 0.05)
    return {key: np.mean(values) for key, values in found.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    results = [simulate(design, runs) for design in DESIGNS]
    for title, names in (("95% interval holds", METRICS + CURVES), ("p under 0.05", TESTS)):
        print(f"| {title}, % | {' | '.join(DESIGNS)} |\n|{'---|' * (1 + len(DESIGNS))}")
        for name in names:
            cells = (" / ".join(f"{100 * each[name, m]:.1f}" for m in MODELS) for each in results)
            print(f"| `{name}` | {' | '.join(cells)} |")
        print()
    print(f"Each cell is {' / '.join(MODELS)}, from {runs:,} runs.")


if __name__ == "__main__":
    main()
