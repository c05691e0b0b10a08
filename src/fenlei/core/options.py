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


def option(default: Any, text: Message | str, metavar: str | None = None, choices: tuple[str, ...] = ()) -> Any:
    return field(default=default, metadata={"help": text, "metavar": metavar, "choices": choices})


def kind_of(item: Field[Any]) -> Any:
    """An option's type, when it is given."""
    return next(iter(get_args(item.type)), item.type)


def _typed(name: str, value: Any, kind: Any) -> Any:
    if kind is int:
        whole = isinstance(value, Integral) and abs(int(value)) < 10**18
        require(whole, f"{name} must be a whole number of at most 18 digits, not {value!r}.")
    elif kind is float:
        require(isinstance(value, Real) and isfinite(value), f"{name} must be a number, not {value!r}.")
    elif kind is bool:
        require(value in (True, False), f"{name} must be True or False, not {value!r}.")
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
                require(value in choices, f"{item.name} cannot be {value!r}. Choose one of: {listed(choices)}.")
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
            raise InputError(f"There is no option {name!r} here." + (f" Did you mean {close[0]!r}?" if close else ""))
        return built


@dataclass(frozen=True)
class ReadOptions(Options):
    """How to read data. The same on every command."""

    text: tuple[str, ...] = option((), "A column of text. Repeat for several.", "COL")
    label: tuple[str, ...] = option((), "The column of classes. Repeat it for 0/1 columns, or for levels.", "COL")
    id: str | None = option(None, "The column that names each row.", "COL")
    ignore: tuple[str, ...] = option((), "Leave this column out.", "COL")
    feature: tuple[str, ...] = option((), "Use this column beside the text.", "COL")
    number: tuple[str, ...] = option((), "Use this column, as numbers.", "COL")
    category: tuple[str, ...] = option((), "Use this column, as categories.", "COL")
    label_separator: str | None = option(None, "What stands between labels in one cell; '' for never.", "TEXT")
    missing_label: tuple[str, ...] = option((), "A cell that stands for no label; '' for none but blanks.", "TEXT")
    separator: str | None = option(None, "What stands between columns; or first-space, or none.", "TEXT")
    header: bool | None = option(None, "Whether a table's first row names its columns.")
    decimal: str | None = option(None, "The decimal mark, where the numbers leave it open.", choices=(".", ","))
    date_order: str | None = option(None, "The order of day, month and year in 03/05/2024.", choices=DATE_ORDERS)
    sheet: tuple[str, ...] = option((), "A sheet of a workbook, by name or number. Repeat for several.", "SHEET")
    encoding: str | None = option(None, "The files' encoding, if it is not detected rightly.", "NAME")

    @property
    def roles(self) -> dict[str, tuple[str, ...]]:
        """The columns that each option for columns names."""
        stated = {item.name: getattr(self, item.name) for item in fields(self) if item.metadata["metavar"] == "COL"}
        return {role: (names,) if names and isinstance(names, str) else names or () for role, names in stated.items()}


@dataclass(frozen=True)
class TrainOptions(Options):
    """How to train."""

    method: str | None = option(
        None, "svm, rocchio, knn, bayes, id3, c45, cart, forest or boost; options follow: knn:k=15.", "SPEC"
    )
    encoder: str | None = option(
        None, "Add a pretrained encoder: auto, a name on Hugging Face, or a folder.", "auto|NAME|FOLDER"
    )
    terms: str = option("standard", "With plain, the terms are the words between spaces, as typed.", choices=TERMS)
    select: str | None = option(None, f"Keep the best terms, as in chi2:5000. By {listed(SELECTORS)}.", "BY:N")
    weighting: str | None = option(None, "How terms are weighted.", choices=WEIGHTINGS)
    thresholds: str | None = option(None, "Learn a threshold for each class.", choices=("scut", "rcut", "pcut"))
    beta: float = option(1.0, "How much more recall matters than precision.")
    cost: tuple[str, ...] = option((), "Missing this class is N times as bad as another error.", "CLASS=N")
    weight: str | None = option(None, "A column that says how much each row counts.", "COL")
    precision: float | None = option(None, "Accept only answers that reach this precision; mark the rest for review.")
    taxonomy: str | None = option(None, "The labels form a tree.", choices=("path", "clc", "ddc", "lcc"))
    scheme: str | None = option(None, "A table of class numbers, names and parents.", "FILE")
    depth: int | None = option(None, "Cut the class tree at this level.")
    confidence: float = option(0.5, "In a class tree, answer with the deepest class that is this probable.")
    keep_examples: bool = option(False, "Keep the rows' vectors, ids and personal values, for --explain to name.")
    max_terms: int | None = option(
        None, "Drop rare terms until this many are left: 350,000, or more with many classes."
    )
    seed: int = option(0, "The seed of the folds.")

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.precision is None or 0 < self.precision < 1, "precision must lie between 0 and 1, as in 0.95.")
        require(not (self.precision and self.thresholds), "Give either precision or thresholds, not both.")
        require(0 < self.confidence <= 1, "confidence must lie between 0 and 1, as in 0.9.")
        require(self.beta > 0 and (self.max_terms is None or self.max_terms > 0), "beta and max_terms must be above 0.")
        require(not self.costs or self.beta == 1, "Give either cost or beta, not both.")
        require(self.depth is None or self.depth > 0, "depth must be 1 or more.")
        require(self.taxonomy or self.scheme or not self.depth, "depth needs a class tree: give taxonomy too.")
        require(not (self.taxonomy and self.thresholds == "rcut"), "rcut does not suit a class tree. Try precision.")

    @property
    def costs(self) -> dict[str, float]:
        costs = {}
        for spec in self.cost:
            name, _, number = spec.replace("＝", "=").rpartition("=")
            try:
                cost = float(number)
            except ValueError:
                cost = 0
            require(
                name.strip() and 1e-6 <= cost <= 1e6, f"Cannot use the cost {spec!r}. Give CLASS=N, as in fraud=20."
            )
            costs[name.strip()] = cost
        return costs


@dataclass(frozen=True)
class RunOptions(Options):
    """Where the work runs."""

    cluster: Any = option(None, "Run on Dask: 'local', or a scheduler's address.", "ADDRESS")
    memory: float = option(2.0, "Gigabytes to stay within; counted shards beyond that go to disk.", "GB")
