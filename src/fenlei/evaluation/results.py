"""What evaluate, compare and metrics find. The fields are their JSON keys: see docs/en/guide/evaluation.md."""

from dataclasses import dataclass, field

from fenlei.core.estimates import Estimate
from fenlei.core.json_values import inlined, optional_key
from fenlei.core.messages import Message
from fenlei.core.summaries import ColumnsRead, LeftOutRows
from fenlei.evaluation.coverage import CoverageTradeOff
from fenlei.evaluation.hierarchical import HierarchicalMetrics
from fenlei.evaluation.mistakes import Mistake
from fenlei.metrics.against_rest import AgainstRest, ClassScore
from fenlei.metrics.labels import LabelMetrics
from fenlei.metrics.reliability import Calibration
from fenlei.metrics.scores import ScoreMetrics
from fenlei.metrics.significance import PairComparison


@dataclass(frozen=True, kw_only=True)
class ModelMetrics:
    """What is known of a model's answers, and not of a mere column of labels."""

    unseen: list[str]  # true classes that training never saw
    never_accepted: list[str] = field(default_factory=list)  # true classes with no right answer that was accepted
    statuses: dict[str, int]
    coverage: float
    accepted_precision: Estimate
    trained_on: int
    accuracy_on_new_rows: float | None
    sampled: int | None  # the rows behind curves and examples, if that is not all of them
    ranking: dict[str, float] | None = optional_key()


@dataclass(frozen=True, kw_only=True)
class TrialSummary:
    """How a method took part in a comparison."""

    series: str  # the method whose option is varied
    value: str | None  # of that option
    hierarchical_f1_ci: tuple[float, float] | None = optional_key()
    train_seconds: float
    predict_seconds: float
    model_bytes: int


@dataclass(frozen=True, kw_only=True)
class MethodResult:
    """The measures of one model, or of one column of predicted labels."""

    labels: LabelMetrics = inlined()
    method: str = ""
    model: ModelMetrics | None = inlined(default=None)
    hierarchical: HierarchicalMetrics | None = inlined(default=None)
    calibration: Calibration | None = inlined(default=None)
    trade_off: CoverageTradeOff | None = inlined(default=None)
    against_rest: AgainstRest | None = optional_key()
    trial: TrialSummary | None = inlined(default=None)
    unanswered: float | None = optional_key()  # blank cells in a column of labels
    confusions: list[Mistake] | None = optional_key()
    class_names: dict[str, str] | None = optional_key()  # from the scheme

    def estimate(self, measure: str) -> Estimate:
        if self.hierarchical and measure == "hierarchical_f1":
            return Estimate(self.hierarchical.hierarchical_f1, self.trial.hierarchical_f1_ci if self.trial else None)
        return self.labels.measures[measure]


@dataclass(frozen=True)
class Ranking:
    measure: str
    methods: list[MethodResult]  # the best first


@dataclass(frozen=True, kw_only=True)
class ClassScores:
    """Columns of scores that are each for one class."""

    unscored: list[str]  # the classes with no column
    against_rest: AgainstRest
    scores: dict[str, ClassScore]


@dataclass(frozen=True)
class WeightColumn:
    column: str
    kind: str  # counts or sampling


@dataclass(frozen=True, kw_only=True)
class FoldDesign:
    folds: int
    seed: int
    group: str | None
    time: str | None
    only_trained_on: int | None = optional_key()  # the rows of the first period
    copies: int
    small_classes: dict[str, int]


@dataclass(frozen=True)
class Design:
    """Which rows a comparison trained on and tested on."""

    kind: str  # test, folds or time
    folds: FoldDesign | None = inlined(default=None)


@dataclass(frozen=True, kw_only=True)
class Experiment:
    design: Design
    varied: str | None  # an option's name
    values: list[str] | None
    saved: str | None  # where the best model is


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """Any of the three results. Each has the parts that its command and options call for."""

    data: list[str] = field(default_factory=list)
    rows: int
    experiment: Experiment | None = inlined(default=None)
    target_precision: float | None = optional_key()
    positive: str | None = optional_key()
    weight: WeightColumn | None = optional_key()
    first: MethodResult | None = inlined(default=None)  # the model, or the first column of labels
    ranking: Ranking | None = inlined(default=None)
    scores: ScoreMetrics | None = inlined(default=None)
    class_scores: ClassScores | None = inlined(default=None)
    comparisons: list[PairComparison] | None = optional_key()  # of labels and scores, in place of the scores' own
    left_out: dict[str, LeftOutRows] = field(default_factory=dict)
    notes: list[Message] = field(default_factory=list)
    columns_read: list[ColumnsRead] | None = optional_key()

    @property
    def methods(self) -> list[MethodResult]:
        """The best first."""
        if self.ranking:
            return self.ranking.methods
        return [self.first] if self.first else []

    @property
    def best(self) -> MethodResult | None:
        return next(iter(self.methods), None)

    @property
    def is_of_one_model(self) -> bool:
        return bool(self.first and self.first.model)


@dataclass(frozen=True, kw_only=True)
class ModelEvaluation(Evaluation):
    """Of evaluate and compare, which always say what the target was."""

    target_precision: float | None = None


@dataclass(frozen=True, kw_only=True)
class TableEvaluation(Evaluation):
    """Of metrics, which always says what the positive class was."""

    positive: str | None = None
