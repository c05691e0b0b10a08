"""The options that commands and Python calls share. The command line derives its flags from these fields."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from difflib import get_close_matches
from math import isfinite
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any, Self, get_args

from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message, listed

WEIGHTINGS = ("supervised", "light", "tfidf", "counts")
TERMS = ("standard", "plain")
DATE_ORDERS = ("mdy", "dmy", "ymd")
SELECTORS = ("chi2", "gain", "gain-ratio", "gini", "mi", "df")

NOT_WHOLE = Message("{name} must be a whole number of at most 18 digits, not {value!r}.")
NOT_A_NUMBER = Message("{name} must be a number, not {value!r}.")
NOT_A_FLAG = Message("{name} must be True or False, not {value!r}.")
NOT_A_CHOICE = Message("{name} cannot be {value!r}. Choose one of: {choices}.")
UNKNOWN_OPTION = Message("There is no option {name!r} here.")
MISSPELT_OPTION = Message("There is no option {name!r} here. Did you mean {close!r}?")


def option(default: Any, text: Message, metavar: str | None = None, choices: tuple[str, ...] = ()) -> Any:
    return field(default=default, metadata={"help": text, "metavar": metavar, "choices": choices})


def kind_of(item: Field[Any]) -> Any:
    """An option's type, when it is given."""
    return next(iter(get_args(item.type)), item.type)


def check_confidence(confidence: float) -> None:
    require(0 < confidence <= 1, Message("confidence must lie between 0 and 1, as in 0.9."))


def _typed(name: str, value: Any, kind: Any) -> Any:
    if kind is int and not (isinstance(value, Integral) and abs(int(value)) < 10**18):
        raise InputError(NOT_WHOLE(name=name, value=value))
    if kind is float and not (isinstance(value, Real) and isfinite(value)):
        raise InputError(NOT_A_NUMBER(name=name, value=value))
    if kind is bool and value not in (True, False):
        raise InputError(NOT_A_FLAG(name=name, value=value))
    return str(value) if kind is str and isinstance(value, Real) else value


def _repeated(value: Any) -> tuple[str, ...]:
    """A repeatable option's values. A mapping stands for its pairs, as in CLASS=N."""
    if isinstance(value, Mapping):
        return tuple(f"{key}={item}" for key, item in value.items())
    if isinstance(value, str | int):
        return (str(value),)
    return () if value is None else tuple(map(str, value))


@dataclass(frozen=True)
class Options:
    def __post_init__(self) -> None:
        for item in fields(self):
            if not item.repr:  # not an option
                continue
            value, choices = getattr(self, item.name), item.metadata.get("choices")
            if item.default == ():
                object.__setattr__(self, item.name, _repeated(value))
            elif isinstance(value, PathLike):
                object.__setattr__(self, item.name, fspath(value))
            elif choices and value is not None:
                if value not in choices:
                    raise InputError(NOT_A_CHOICE(name=item.name, value=value, choices=listed(choices)))
            elif value is not None or item.default is not None:
                object.__setattr__(self, item.name, _typed(item.name, value, kind_of(item)))

    @classmethod
    def take(cls, options: Any) -> Self:
        """Build from the keywords that belong here, and remove them from `options`."""
        return cls(**{item.name: options.pop(item.name) for item in fields(cls) if item.name in options})

    @classmethod
    def only(cls, options: Any) -> Self:
        """Build from keywords that must all belong here."""
        built = cls.take(options)
        for name in options:
            known = [item.name for kind in (cls, ReadOptions, RunOptions) for item in fields(kind)]
            close = [other for other in get_close_matches(name, known, 1) if other != name]
            raise InputError(MISSPELT_OPTION(name=name, close=close[0]) if close else UNKNOWN_OPTION(name=name))
        return built


@dataclass(frozen=True)
class ReadOptions(Options):
    """How to read data. The same on every command."""

    text: tuple[str, ...] = option((), Message("A column of text. Repeat for several."), "COL")
    label: tuple[str, ...] = option(
        (),
        Message("The column of labels. Repeat it for multi-label 0/1 columns, or for the levels of a hierarchy."),
        "COL",
    )
    id: str | None = option(None, Message("The column of row ids."), "COL")
    ignore: tuple[str, ...] = option((), Message("Leave this column out."), "COL")
    feature: tuple[str, ...] = option((), Message("Use this column as a feature, beside the text."), "COL")
    number: tuple[str, ...] = option((), Message("Use this column as a numeric feature."), "COL")
    category: tuple[str, ...] = option((), Message("Use this column as a categorical feature."), "COL")
    label_separator: str | None = option(
        None, Message("The separator between the labels in a multi-label cell; '' never splits a cell."), "TEXT"
    )
    missing_label: tuple[str, ...] = option(
        (), Message("A value that means that a row has no label; with '', only a blank does."), "TEXT"
    )
    separator: str | None = option(None, Message("The separator between columns; or first-space, or none."), "TEXT")
    header: bool | None = option(None, Message("Whether a table's first row is a header."))
    decimal: str | None = option(
        None, Message("The decimal mark, where the numbers are ambiguous."), choices=(".", ",")
    )
    date_order: str | None = option(
        None, Message("The order of day, month and year in dates such as 03/05/2024."), choices=DATE_ORDERS
    )
    sheet: tuple[str, ...] = option(
        (), Message("A sheet of a workbook, by name or number. Repeat for several."), "SHEET"
    )
    encoding: str | None = option(
        None, Message("The files' character encoding, such as gbk. By default it is detected."), "NAME"
    )

    @property
    def roles(self) -> dict[str, tuple[str, ...]]:
        """The columns that each option for columns names."""
        stated = {item.name: getattr(self, item.name) for item in fields(self) if item.metadata["metavar"] == "COL"}
        return {role: (names,) if names and isinstance(names, str) else names or () for role, names in stated.items()}


@dataclass(frozen=True)
class TrainOptions(Options):
    """How to train."""

    method: str | None = option(
        None,
        Message(
            "The method: svm, svmtree, rocchio, knn, bayes, id3, c45, cart, forest or boost. "
            "Its options follow a colon, as in knn:k=15."
        ),
        "SPEC",
    )
    encoder: str | None = option(
        None, Message("Add a pretrained encoder: auto, a name on Hugging Face, or a folder."), "auto|NAME|FOLDER"
    )
    terms: str = option(
        "standard",
        Message("How texts are split into terms. With plain, they are the words between spaces, as typed."),
        choices=TERMS,
    )
    select: str | None = option(
        None,
        Message(
            "Feature selection: keep the N best terms, as in chi2:5000. BY is one of {selectors}.",
            selectors=listed(SELECTORS),
        ),
        "BY:N",
    )
    weighting: str | None = option(None, Message("How terms are weighted."), choices=WEIGHTINGS)
    thresholds: str | None = option(
        None, Message("Learn a threshold for each class, by this strategy."), choices=("scut", "rcut", "pcut")
    )
    beta: float = option(1.0, Message("How many times as much recall matters as precision."))
    cost: tuple[str, ...] = option((), Message("Missing this class costs N times as much as another error."), "CLASS=N")
    weight: str | None = option(None, Message("The column of sample weights."), "COL")
    precision: float | None = option(
        None, Message("The target precision, such as 0.95. Answers too unsure to reach it are marked for review.")
    )
    taxonomy: str | None = option(
        None,
        Message("Hierarchical classification: the labels are paths, or class numbers of CLC, Dewey or LCC."),
        choices=("path", "clc", "ddc", "lcc"),
    )
    scheme: str | None = option(
        None, Message("A classification scheme: a table of class numbers, names and parents."), "FILE"
    )
    depth: int | None = option(None, Message("Keep only the first N levels of the class tree."))
    confidence: float = option(
        0.5,
        Message("In hierarchical classification, answer with the deepest class that has at least this probability."),
    )
    keep_examples: bool = option(
        False,
        Message(
            "Keep the training rows' vectors, ids and personal data in the model, so that --explain can name "
            "neighbours."
        ),
    )
    max_terms: int | None = option(
        None,
        Message("The largest vocabulary; the rarest terms are dropped. By default 350,000, or more with many classes."),
    )
    seed: int = option(0, Message("The random seed that assigns rows to folds."))

    def __post_init__(self) -> None:
        super().__post_init__()
        in_range = self.precision is None or 0 < self.precision < 1
        require(in_range, Message("precision must lie between 0 and 1, as in 0.95."))
        require(not (self.precision and self.thresholds), Message("Give either precision or thresholds, not both."))
        check_confidence(self.confidence)
        are_positive = self.beta > 0 and (self.max_terms is None or self.max_terms > 0)
        require(are_positive, Message("beta and max_terms must be above 0."))
        require(not self.costs or self.beta == 1, Message("Give either cost or beta, not both."))
        require(self.depth is None or self.depth > 0, Message("depth must be 1 or more."))
        require(self.taxonomy or self.scheme or not self.depth, Message("depth needs a class tree: give taxonomy too."))
        if self.taxonomy and self.thresholds == "rcut":
            raise InputError(Message("rcut does not suit a class tree. Try precision."))

    @property
    def costs(self) -> dict[str, float]:
        costs = {}
        for spec in self.cost:
            name, _, number = spec.replace("＝", "=").rpartition("=")
            try:
                cost = float(number)
            except ValueError:
                cost = 0
            is_usable = name.strip() and 1e-6 <= cost <= 1e6
            require(is_usable, Message("Cannot use the cost {spec!r}. Give CLASS=N, as in fraud=20.", spec=spec))
            costs[name.strip()] = cost
        return costs


@dataclass(frozen=True)
class RunOptions(Options):
    """Where the work runs."""

    cluster: Any = option(None, Message("Run on a Dask cluster: 'local', or a scheduler's address."), "ADDRESS")
    memory: float = option(2.0, Message("The memory limit in gigabytes. Data beyond it is kept on disk."), "GB")
