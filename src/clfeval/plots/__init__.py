"""The plotting calls of scikit-learn, scikit-plot and yellowbrick."""
