import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, logit, softmax

from clfeval import InputError, IsotonicCalibrator, PlattCalibrator, load_calibrator
from clfeval.recalibration import Calibrator
from clfeval.recalibration.methods import METHODS
from tests.samples import binary, multiclass

# Written by the first release. Never make these anew: they are what users have stored.
STORED = Path(__file__).parent / "format_1"


def by_the_manual(saved, p):
    """A stored map applied as docs/calibration.md describes it."""
    match saved:
        case {"type": "logistic", "slope": slope, "intercept": intercept, "centre": centre}:
            return expit(intercept + slope * (logit(p).clip(saved["low"], saved["high"]) - centre))
        case {"type": "beta", "a": a, "b": b, "c": c}:
            p = p.clip(expit(saved["low"]), expit(saved["high"]))
            return expit(a * np.log(p) - b * np.log1p(-p) + c)
        case {"type": "isotonic"}:
            return np.interp(p, saved["scores"], saved["rates"])
    return softmax(saved["slope"] * np.log(p).clip(saved["low"]) + saved["shifts"], axis=1)


@pytest.mark.parametrize("name", [*METHODS, "platt_classes", "temperature_classes"])
def test_format_1_opens_whole(name):
    saved, loaded = (
        json.loads((STORED / f"{name}.json").read_text()),
        load_calibrator(STORED / f"{name}.json"),
    )
    p = multiclass(classes=3)["a"] if "classes" in name else np.linspace(0, 0.99, 100)
    if len(saved["maps"]) == 1:
        right = by_the_manual(saved["maps"][0], p)
    else:
        right = np.column_stack(list(map(by_the_manual, saved["maps"], p.T)))
        right /= right.sum(axis=1, keepdims=True)
    assert loaded.predict(p) == pytest.approx(right)
    assert (loaded.method, loaded.classes_) == (saved["method"], saved["classes"])
    assert loaded.get_params() == saved["parameters"]


@pytest.mark.parametrize("method", METHODS.values())
@pytest.mark.parametrize("make", [binary, multiclass])
def test_saving_loses_no_bit(method, make, tmp_path):
    data = make()
    fitted = method(classes=np.unique(data["y"])).fit(data["b"], data["y"])
    fitted.save(tmp_path / "saved.json")
    assert np.array_equal(
        method.load(tmp_path / "saved.json").predict(data["a"]), fitted.predict(data["a"])
    )


def test_damage_to_any_part_is_explained():
    for path in STORED.iterdir():
        text = path.read_text()
        whole = json.loads(text)
        first, *rest = whole["maps"]
        broken = [{k: v for k, v in whole.items() if k != key} for key in whole]
        broken += [{**whole, key: bad} for key in whole for bad in ("x", -1, [[]])]
        for key in first:
            for bad in ("x", None, [], [[1]], float("nan"), [float("nan")] * 3):
                broken.append({**whole, "maps": [{**first, key: bad}, *rest]})
        for content in (
            *map(json.dumps, broken),
            text[:-20],
            "",
            "[]",
            "[" * 10**5,
            b"\x80\x04\x95",
        ):
            with pytest.raises(InputError, match=r"damaged|the method 'x'"):
                Calibrator.from_json(content)


def test_an_isotonic_map_out_of_order_is_damaged():
    saved = json.loads((STORED / "isotonic.json").read_text())
    saved["maps"][0]["scores"].reverse()
    with pytest.raises(InputError, match="do not fit together"):
        IsotonicCalibrator.from_json(json.dumps(saved))


def test_a_newer_another_or_no_file_is_explained(tmp_path):
    with pytest.raises(InputError, match=r"format 2.*Upgrade clfeval"):
        Calibrator.from_json('{"format": 2}')
    with pytest.raises(InputError, match="method 'isotonic', not 'platt'"):
        PlattCalibrator.load(STORED / "isotonic.json")
    with pytest.raises(InputError, match="Cannot read"):
        load_calibrator(tmp_path / "none.json")
