"""The signatures of scikit-learn and imbalanced-learn over the core."""
