"""Answers as a pandas frame."""

from typing import Any

import pandas as pd

from fenlei.core.predictions import Prediction, Predictions

COLUMNS = ("predicted", "confidence", "status", "reason")
OPTIONAL_COLUMNS = {"name": "predicted_name", "explanation": "explanation", "problem": "problem"}


def answer_frame(predictions: Predictions) -> Any:
    answers = pd.DataFrame(list(predictions), columns=Prediction._fields, dtype=object)
    frame = answers[list(COLUMNS)].infer_objects()
    if answers["predicted"].isna().any():  # as objects, whole numbers stay whole and None equals no label
        frame["predicted"] = answers["predicted"]
    for field, column in OPTIONAL_COLUMNS.items():
        if answers[field].notna().any():
            frame[column] = answers[field]
    return frame if predictions.row_index is None else frame.set_axis(predictions.row_index)
