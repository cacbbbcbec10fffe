"""Whole processes, imports included: the command, the report, and importing alone."""

import compileall
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import clfeval
from benchmarks import data
from benchmarks.measuring import Job, Peak

SIZES = [0, 1000, 1_000_000, 10_000_000]
PEER = "pandas and scikit-learn"

EVALUATE = """
import pandas as pd
from sklearn.metrics import average_precision_score, classification_report, roc_auc_score
f = pd.{read}
print(roc_auc_score(f.y, f.p), average_precision_score(f.y, f.p))
print(classification_report(f.y, f.p >= 0.5))
"""
JOINED = "read_csv('{0}.csv')[['id', 'p']].merge(pd.read_csv('truth.csv'), on='id')"
FIT = """
import pandas as pd, pickle
from sklearn.isotonic import IsotonicRegression
f = pd.read_csv('{0}.csv')
pickle.dump(IsotonicRegression(out_of_bounds='clip').fit(f.p, f.y), open('map.pickle', 'wb'))
"""
APPLY = """
import pandas as pd, pickle
f = pd.read_csv('{0}.csv')
f.assign(new=pickle.load(open('map.pickle', 'rb')).predict(f.p)).to_csv('out.csv', index=False)
"""
ARRAYS = "import numpy as np; y, p = np.load('y.npy'), np.load('p.npy')\n"
REPORT = ARRAYS + "import clfeval; clfeval.evaluate(truth=y, score=p).to_html('report.html')"
AUC = ARRAYS + "from sklearn.metrics import roc_auc_score; roc_auc_score(y, p)"
# A child's peak starts from its parent's size, so a small process stands between.
LAUNCH = """
import os, sys
child = os.spawnv(os.P_NOWAIT, sys.executable, [sys.executable, *sys.argv[1:]])
_, status, usage = os.wait4(child, 0)
print(usage.ru_maxrss)
sys.exit(status != 0)
"""


def _python(*arguments: str) -> Peak:
    command = [sys.executable, "-S", "-c", LAUNCH, *arguments]
    done = subprocess.run(command, cwd=data.scratch(""), check=True, stdout=subprocess.PIPE)
    return Peak(int(done.stdout.split()[-1]) * (1e-6 if sys.platform == "darwin" else 1.024e-3))


def _script(text: str):
    return partial(_python, "-c", text)


def _command(words: str):
    return partial(_python, "-m", "clfeval", *words.split())


def calls(rows: int, rng: np.random.Generator) -> dict[str, Job]:
    compileall.compile_dir(Path(clfeval.__file__).parent, quiet=1)
    if not rows:
        theirs = {"`import sklearn.metrics`": _script("import sklearn.metrics")}
        return {
            "`import clfeval`": Job(_script("import clfeval"), theirs, 5),
            "`clfeval metrics`": Job(_command("metrics"), theirs),
        }
    truth, score = data.binary(rows, rng, 0.3)
    frame = pl.DataFrame({"id": np.arange(rows), "y": truth, "p": score})
    frame.write_csv(data.scratch(f"{rows}.csv"))
    frame.write_parquet(data.scratch(f"{rows}.parquet"))
    found = {}
    for kind, must in (("csv", 2 if rows > 1_000_000 else 1), ("parquet", 1)):
        found[f"`clfeval evaluate`, {kind}"] = Job(
            _command(f"evaluate {rows}.{kind} --truth y --score p"),
            _script(EVALUATE.format(read=f"read_{kind}('{rows}.{kind}')")),
            must,
        )
    if rows > 1_000_000:
        return found
    frame.select("id", "y").sample(fraction=1, shuffle=True, seed=0).write_csv(
        data.scratch("truth.csv")
    )
    np.save(data.scratch("y.npy"), truth)
    np.save(data.scratch("p.npy"), score)
    return found | {
        "`clfeval evaluate --truth-file`": Job(
            _command(f"evaluate {rows}.csv --truth y --score p --truth-file truth.csv --id id"),
            _script(EVALUATE.format(read=JOINED.format(rows))),
        ),
        "`clfeval recalibrate fit`": Job(
            _command(
                f"recalibrate fit {rows}.csv --truth y --score p --method isotonic -o map.json"
            ),
            _script(FIT.format(rows)),
        ),
        "`clfeval recalibrate apply`": Job(
            _command(f"recalibrate apply {rows}.csv --calibrator map.json -o out.csv"),
            _script(APPLY.format(rows)),
        ),
        "`to_html`, one model": Job(
            _script(REPORT), {"scikit-learn's import and AUC": _script(AUC)}, 0.33
        ),
    }
