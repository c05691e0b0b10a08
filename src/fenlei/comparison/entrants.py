"""The settings that are compared."""

import re
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import NamedTuple

from fenlei.core.errors import listed, require
from fenlei.core.features import MANY_CLASSES
from fenlei.core.options import Training
from fenlei.corpus import Corpus
from fenlei.methods import METHODS, parse_method
from fenlei.training import check_options, default_method

MOST_ENTRANTS = 100
FOR_ALL = ("terms", "weighting")  # what can be varied whatever the method


class Entrant(NamedTuple):
    name: str
    training: Training
    series: str  # the method whose option is varied
    value: str | None = None


class Range(NamedTuple):
    option: str
    values: list[str]

    @classmethod
    def parse(cls, text: str) -> "Range":
        """From `k=1,5,15` or `k=1..9`."""
        option, _, items = (part.strip() for part in text.replace("，", ",").partition("="))
        values: list[str] = []
        for item in filter(None, map(str.strip, items.split(","))):
            ends = re.fullmatch(r"(\d{1,9})\.\.(\d{1,9})", item)
            values += map(str, range(int(ends[1]), int(ends[2]) + 1)[: MOST_ENTRANTS + 1]) if ends else [item]
        require(option and values, f"Cannot vary {text!r}. Give an option and values, as in k=1,5,15 or k=1..9.")
        return cls(option, list(dict.fromkeys(values)))

    def fits(self, spec: str) -> bool:
        names = [field.name.lower() for field in fields(parse_method(spec))]
        return self.option.lower().replace("-", "_") in (*FOR_ALL, *names)

    def entrant(self, spec: str, training: Training, value: str) -> Entrant:
        setting = f"{self.option}={value}"
        if self.option.lower() == "terms":
            training = replace(training, select=f"{(training.select or 'chi2').partition(':')[0]}:{value}")
        elif self.option.lower() == "weighting":
            training = replace(training, weighting=value)
        else:
            method = f"{spec}{',' if ':' in spec else ':'}{setting}"
            return Entrant(method, replace(training, method=method), spec, value)
        return Entrant(f"{spec} {setting}", replace(training, method=spec), spec, value)


def suitable(corpus: Corpus, varied: Range | None) -> list[str]:
    """The methods to try when none is named."""
    columns, usual = corpus.encoder.columns, default_method(corpus)
    if varied and varied.option.lower() in FOR_ALL:
        return [usual]
    if len(corpus.classes) > MANY_CLASSES:
        names = [usual, "knn"]
    elif columns.text:
        names = [usual, "bayes", "rocchio", "knn"]
    else:
        names = [usual, "cart", *(() if columns.numbers else ["id3"]), "bayes", "knn", "svm", "rocchio"]
    names = [name for name in dict.fromkeys(names) if name in METHODS]
    if varied:
        names = list(filter(varied.fits, names)) or list(filter(varied.fits, METHODS))
        require(names, f"No method has the option {varied.option!r}. Vary a method's option, or {listed(FOR_ALL)}.")
    return names


def entrants(specs: Sequence[str], training: Training, varied: Range | None) -> list[Entrant]:
    """Of several methods, one that lacks the varied option takes part once."""
    ranged = [spec for spec in specs if varied and varied.fits(spec)] or specs
    found = []
    for spec in dict.fromkeys(specs):
        if varied and spec in ranged:
            found += [varied.entrant(spec, training, value) for value in varied.values]
        else:
            found.append(Entrant(spec, replace(training, method=spec), spec))
    require(len(found) <= MOST_ENTRANTS, f"At most {MOST_ENTRANTS} settings can be compared at once. Give fewer.")
    for entrant in found:
        check_options(entrant.training)
    return found
