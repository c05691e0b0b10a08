"""Finds what was left in English where a user should read Chinese."""

import re

NAMES = """
    fenlei english api annif json jsonl lines csv excel xlsx word pdf ctrl enter shift esc auc roc mcnemar delong holm
    kappa brier mcclish ndcg http host localhost unicode rest
"""


def english_words(text, allowed=""):
    """Words of three letters or more, but for code, proper names and the `allowed` ones, such as the data's own."""
    words = re.findall(r"[a-z]{3,}", re.sub(r"`.*?`", "", text).lower())
    return sorted(set(words) - set(NAMES.split()) - set(allowed.split()))
