"""The signatures of scikit-learn and imbalanced-learn over the core."""

from clfeval.compat.agreement import (
    accuracy_score,
    balanced_accuracy_score,
    class_likelihood_ratios,
    cohen_kappa_score,
    hamming_loss,
    matthews_corrcoef,
    zero_one_loss,
)
from clfeval.compat.curves import (
    auc,
    confusion_matrix_at_thresholds,
    cumulative_gain_curve,
    det_curve,
    ks_curve,
    lift_curve,
    precision_recall_curve,
    roc_curve,
)
from clfeval.compat.expected_calibration import expected_calibration_error
from clfeval.compat.imbalanced import (
    geometric_mean_score,
    macro_averaged_mean_absolute_error,
    make_index_balanced_accuracy,
    sensitivity_score,
    sensitivity_specificity_support,
    specificity_score,
)
from clfeval.compat.matrices import confusion_matrix, multilabel_confusion_matrix
from clfeval.compat.per_class import (
    f1_score,
    fbeta_score,
    jaccard_score,
    npv_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
)
from clfeval.compat.probability import (
    brier_score_loss,
    calibration_curve,
    d2_brier_score,
    d2_log_loss_score,
    log_loss,
)
from clfeval.compat.ranking import (
    average_precision_score,
    gini_score,
    ks_statistic,
    roc_auc_score,
)
from clfeval.compat.reports import classification_report, classification_report_imbalanced
from clfeval.compat.row_means import (
    coverage_error,
    hinge_loss,
    label_ranking_average_precision_score,
    label_ranking_loss,
    top_k_accuracy_score,
)
from clfeval.compat.thresholds import metric_at_thresholds

__all__ = [
    "accuracy_score",
    "auc",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "calibration_curve",
    "class_likelihood_ratios",
    "classification_report",
    "classification_report_imbalanced",
    "cohen_kappa_score",
    "confusion_matrix",
    "confusion_matrix_at_thresholds",
    "coverage_error",
    "cumulative_gain_curve",
    "d2_brier_score",
    "d2_log_loss_score",
    "det_curve",
    "expected_calibration_error",
    "f1_score",
    "fbeta_score",
    "geometric_mean_score",
    "gini_score",
    "hamming_loss",
    "hinge_loss",
    "jaccard_score",
    "ks_curve",
    "ks_statistic",
    "label_ranking_average_precision_score",
    "label_ranking_loss",
    "lift_curve",
    "log_loss",
    "macro_averaged_mean_absolute_error",
    "make_index_balanced_accuracy",
    "matthews_corrcoef",
    "metric_at_thresholds",
    "multilabel_confusion_matrix",
    "npv_score",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "sensitivity_score",
    "sensitivity_specificity_support",
    "specificity_score",
    "top_k_accuracy_score",
    "zero_one_loss",
]
