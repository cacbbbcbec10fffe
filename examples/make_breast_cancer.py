"""Write breast_cancer.csv: out-of-fold predictions of two models. Needs scikit-learn."""

from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

# With all 30 measurements both models are nearly perfect, which leaves little to show.
FEATURES = ["mean texture", "mean smoothness", "mean compactness", "mean symmetry", "radius error"]


def predictions() -> pl.DataFrame:
    data = load_breast_cancer()
    column = dict(zip(data.feature_names, data.data.T, strict=True))
    features = np.column_stack([column[name] for name in FEATURES])
    diagnosis = data.target_names[data.target]
    models = {
        "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
        "forest": RandomForestClassifier(200, min_samples_leaf=5, random_state=0),
    }
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    malignant = diagnosis == "malignant"
    scores = {
        name: cross_val_predict(model, features, malignant, cv=folds, method="predict_proba")[:, 1]
        for name, model in models.items()
    }
    size = np.where(column["mean radius"] < 14, "small", "large")
    ids = np.arange(1, len(diagnosis) + 1)
    return pl.DataFrame({"id": ids, "diagnosis": diagnosis, "size": size, **scores})


if __name__ == "__main__":
    predictions().write_csv(Path(__file__).with_name("breast_cancer.csv"), float_precision=8)
