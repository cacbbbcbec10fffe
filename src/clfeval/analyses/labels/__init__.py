"""Predicted labels: confusion matrices, the commonest errors and each class."""
