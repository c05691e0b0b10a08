"""Where in a text the terms that decided its answer stand."""

import re

import numpy as np

from fenlei.core.predictions import Prediction
from fenlei.model.model import Model
from fenlei.search.snippets import Span, merge_spans


def deciding_spans(model: Model, text: str, answer: Prediction) -> list[Span]:
    """The slices of characters that hold the terms of the answer's explanation."""
    vocabulary = model.vectorizer.vocabulary
    reasons = answer.explanation or {}
    deciding = {reason["term"] for reason in reasons.get("terms", ())}
    deciding |= {term for step in reasons.get("path", ()) for term in re.findall('^"(.+)" ', step)}
    columns, starts, ends = vocabulary.locate(text)
    wanted = [column for column in np.unique(columns[columns >= 0]).tolist() if vocabulary.terms[column] in deciding]
    found = np.isin(columns, wanted)
    return merge_spans(starts[found], ends[found])
