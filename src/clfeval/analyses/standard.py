"""The results that every evaluation reports unasked."""

from collections.abc import Mapping

from clfeval.analyses.calibration.section import Calibration
from clfeval.analyses.comparison.section import Comparison
from clfeval.analyses.context import Context
from clfeval.analyses.gains import GainsSection
from clfeval.analyses.labels.classes import Classes
from clfeval.analyses.labels.section import Labels
from clfeval.analyses.methods import Methods
from clfeval.analyses.metrics import Metrics
from clfeval.analyses.overview import EvaluationOverview
from clfeval.analyses.ranking.section import RankingSection
from clfeval.analyses.segments.section import Segments
from clfeval.analyses.thresholds.chosen import ChosenThresholds
from clfeval.report.document import Document
from clfeval.report.result import Result


def make_document(context: Context, included: Mapping[str, Result]) -> Document:
    """Nothing is computed until a format asks for its part."""
    choices = [result for result in included.values() if isinstance(result, ChosenThresholds)]
    standard = [
        Metrics(context),
        RankingSection(context),
        Labels(context, choices),
        Classes(context),
        Calibration(context),
        GainsSection(context, is_replaced=GainsSection.key in included),
        Segments(context),
        Comparison(context),
        Methods(context),
    ]
    return Document(EvaluationOverview(context), standard, included)
