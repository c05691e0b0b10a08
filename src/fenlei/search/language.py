"""The little that search knows about English and Chinese."""

import snowballstemmer

_ENGLISH = """
    a an the this that these those each every any some all both either neither no such other another
    i me my we us our you your he him his she her it its they them their itself themselves
    what which who whom whose when where why how whether
    am is are was were be been being do does did done has have had having
    can could may might must shall should will would
    about above after against along among as at before below between by during for from in into of off on onto
    out over per through to toward towards under until up upon via with within without
    and or nor but if so than then because while although though however thus therefore also
    not only very too just more most much many here there s t
"""
_CHINESE = "的了是在和与及或也都就而把被又很这那我你他她它们吗呢吧啊"
FUNCTION_WORDS = frozenset([*_ENGLISH.split(), *_CHINESE])


def stems(words: list[str]) -> list[str]:
    """Snowball stems. Function words are marked with a dot, so that `cans` and `wills` are not taken for them."""
    stemmer = snowballstemmer.stemmer("english")  # PyStemmer's, if it is installed; threads cannot share one
    stemmer.maxCacheSize = 0  # no word comes twice
    stemmed = stemmer.stemWords(words)
    return [f"{word}." if word in FUNCTION_WORDS else stem for word, stem in zip(words, stemmed, strict=True)]
