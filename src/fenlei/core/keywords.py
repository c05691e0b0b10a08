"""The shared options as keywords of the Python functions, for editors to complete. `options.py` defines them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from inspect import Parameter, signature
from os import PathLike
from typing import Any, Literal, TypedDict, TypeVar, get_args

from fenlei.core.options import ReadOptions, RunOptions, TrainOptions

Function = TypeVar("Function", bound=Callable[..., Any])
ColumnNames = str | int | Sequence[str | int]


class ReadKeywords(TypedDict, total=False):
    text: ColumnNames
    label: ColumnNames
    id: str | int | None
    ignore: ColumnNames
    feature: ColumnNames
    number: ColumnNames
    category: ColumnNames
    label_separator: str | None
    missing_label: str | int | Sequence[str | int]
    separator: str | None
    header: bool | None
    decimal: Literal[".", ","] | None
    date_order: Literal["mdy", "dmy", "ymd"] | None
    sheet: str | int | Sequence[str | int] | None
    encoding: str | None


class RunKeywords(ReadKeywords, total=False):
    """How to read the data, and where the work runs."""

    cluster: Any
    memory: float


class FitKeywords(RunKeywords, total=False):
    """All the options of training but the method, of which `compare` takes several."""

    encoder: str | PathLike[str] | None
    terms: Literal["standard", "plain"]
    select: str | None
    weighting: Literal["supervised", "light", "tfidf", "counts"] | None
    thresholds: Literal["scut", "rcut", "pcut"] | None
    beta: float
    cost: Mapping[Any, float] | Sequence[str] | str
    weight: str | None
    precision: float | None
    taxonomy: Literal["path", "clc", "ddc", "lcc"] | None
    scheme: str | PathLike[str] | None
    depth: int | None
    confidence: float
    keep_examples: bool
    max_terms: int | None
    seed: int


class TrainKeywords(FitKeywords, total=False):
    method: str | None


def lists_keywords(function: Function) -> Function:
    """Spell out `**options: Unpack[...]` in the signature, which is what `help` and notebooks read."""
    *own, options = signature(function).parameters.values()
    (keywords,) = get_args(options.annotation)
    defaults = {field.name: field.default for kind in (ReadOptions, RunOptions, TrainOptions) for field in fields(kind)}
    shared = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=defaults[name], annotation=annotation)
        for name, annotation in keywords.__annotations__.items()
    ]
    function.__signature__ = signature(function).replace(parameters=own + shared)  # type: ignore[attr-defined]
    return function
