"""Functions with the signatures of scikit-learn and imbalanced-learn."""

from clfeval.compat.agreement import accuracy_score as accuracy_score
from clfeval.compat.agreement import balanced_accuracy_score as balanced_accuracy_score
from clfeval.compat.agreement import class_likelihood_ratios as class_likelihood_ratios
from clfeval.compat.agreement import cohen_kappa_score as cohen_kappa_score
from clfeval.compat.agreement import hamming_loss as hamming_loss
from clfeval.compat.agreement import matthews_corrcoef as matthews_corrcoef
from clfeval.compat.agreement import zero_one_loss as zero_one_loss
from clfeval.compat.curves import auc as auc
from clfeval.compat.curves import confusion_matrix_at_thresholds as confusion_matrix_at_thresholds
from clfeval.compat.curves import cumulative_gain_curve as cumulative_gain_curve
from clfeval.compat.curves import det_curve as det_curve
from clfeval.compat.curves import ks_curve as ks_curve
from clfeval.compat.curves import lift_curve as lift_curve
from clfeval.compat.curves import precision_recall_curve as precision_recall_curve
from clfeval.compat.curves import roc_curve as roc_curve
from clfeval.compat.expected_calibration import (
    expected_calibration_error as expected_calibration_error,
)
from clfeval.compat.imbalanced import geometric_mean_score as geometric_mean_score
from clfeval.compat.imbalanced import (
    macro_averaged_mean_absolute_error as macro_averaged_mean_absolute_error,
)
from clfeval.compat.imbalanced import make_index_balanced_accuracy as make_index_balanced_accuracy
from clfeval.compat.imbalanced import sensitivity_score as sensitivity_score
from clfeval.compat.imbalanced import (
    sensitivity_specificity_support as sensitivity_specificity_support,
)
from clfeval.compat.imbalanced import specificity_score as specificity_score
from clfeval.compat.matrices import confusion_matrix as confusion_matrix
from clfeval.compat.matrices import multilabel_confusion_matrix as multilabel_confusion_matrix
from clfeval.compat.per_class import f1_score as f1_score
from clfeval.compat.per_class import fbeta_score as fbeta_score
from clfeval.compat.per_class import jaccard_score as jaccard_score
from clfeval.compat.per_class import npv_score as npv_score
from clfeval.compat.per_class import (
    precision_recall_fscore_support as precision_recall_fscore_support,
)
from clfeval.compat.per_class import precision_score as precision_score
from clfeval.compat.per_class import recall_score as recall_score
from clfeval.compat.probability import brier_score_loss as brier_score_loss
from clfeval.compat.probability import calibration_curve as calibration_curve
from clfeval.compat.probability import d2_brier_score as d2_brier_score
from clfeval.compat.probability import d2_log_loss_score as d2_log_loss_score
from clfeval.compat.probability import log_loss as log_loss
from clfeval.compat.ranking import average_precision_score as average_precision_score
from clfeval.compat.ranking import gini_score as gini_score
from clfeval.compat.ranking import ks_statistic as ks_statistic
from clfeval.compat.ranking import roc_auc_score as roc_auc_score
from clfeval.compat.reports import classification_report as classification_report
from clfeval.compat.reports import (
    classification_report_imbalanced as classification_report_imbalanced,
)
from clfeval.compat.row_means import coverage_error as coverage_error
from clfeval.compat.row_means import hinge_loss as hinge_loss
from clfeval.compat.row_means import (
    label_ranking_average_precision_score as label_ranking_average_precision_score,
)
from clfeval.compat.row_means import label_ranking_loss as label_ranking_loss
from clfeval.compat.row_means import top_k_accuracy_score as top_k_accuracy_score
from clfeval.compat.thresholds import metric_at_thresholds as metric_at_thresholds


def __getattr__(name: str) -> list[str]:
    # Type checkers take a computed `__all__` for an empty one, but without one go by the imports.
    if name != "__all__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return sorted(key for key, value in globals().items() if callable(value) and key[0] != "_")
