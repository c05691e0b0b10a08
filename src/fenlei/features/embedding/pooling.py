"""The mean state of a text's tokens. Each passage goes through the network once, and then comes from the cache."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, groupby
from math import ceil
from threading import Lock

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.engine.threads import parallel_map, slices
from fenlei.features.embedding.cache import shared_cache
from fenlei.features.embedding.checkpoint import Checkpoint
from fenlei.features.embedding.graph import Network
from fenlei.features.embedding.tokenizer import Passage, Tokenizer

BATCH_TOKENS = 256  # more no longer fit a core's cache
CACHE_VERSION = 1  # goes up whenever the graph's arithmetic changes

_loading = Lock()
_tokenizer = lru_cache(maxsize=4)(Tokenizer)
_network = lru_cache(maxsize=4)(Network)


def pooled_states(checkpoint: Checkpoint, texts: Sequence[str], *, layers: Sequence[int], max_passages: int) -> Floats:
    """Texts x layers x width. The layers are among the checkpoint's `pooled_layers`."""
    with _loading:
        tokenizer = _tokenizer(checkpoint)
    by_text = [tokenizer.passages(text, max_passages) for text in texts]
    computed = _computed_layers(checkpoint, layers)
    states = _passage_states(checkpoint, set(chain(*by_text)), computed)
    wanted = [computed.index(layer) for layer in layers]

    def mean(passages: list[Passage]) -> Floats:
        total = np.sum([len(passage) * states[passage][wanted].astype(np.float32) for passage in passages], axis=0)
        return total / sum(map(len, passages))

    return np.stack([mean(passages) for passages in by_text])


def network_for(checkpoint: Checkpoint, layers: Sequence[int]) -> Network:
    with _loading:
        return _network(checkpoint, _computed_layers(checkpoint, layers))


def _computed_layers(checkpoint: Checkpoint, layers: Sequence[int]) -> tuple[int, ...]:
    """The lower ones cost nothing more, and let models that want them share the cache."""
    return tuple(layer for layer in checkpoint.config.pooled_layers if layer <= max(layers))


def _passage_states(checkpoint: Checkpoint, passages: set[Passage], layers: tuple[int, ...]) -> dict[Passage, Floats]:
    """Each passage's layers x width. An entry in the cache serves if it goes as deep, or deeper."""
    cache, keys = shared_cache(), {passage: _cache_key(checkpoint, passage) for passage in passages}
    values, width = cache.get(keys.values()), checkpoint.config.width
    needed_bytes = len(layers) * width * np.float16().nbytes
    if missing := [passage for passage, key in keys.items() if len(values.get(key, b"")) < needed_bytes]:
        network, batches = network_for(checkpoint, layers), _batches(missing)
        results = parallel_map(lambda batch: network.mean_states(np.array(batch)).astype(np.float16), batches)
        new = {keys[passage]: row.tobytes() for passage, row in zip(chain(*batches), chain(*results), strict=True)}
        cache.put(new)
        values |= new
    return {passage: np.frombuffer(values[key], np.float16).reshape(-1, width) for passage, key in keys.items()}


def _cache_key(checkpoint: Checkpoint, passage: Passage) -> bytes:
    return hashlib.sha256(f"{CACHE_VERSION} {checkpoint.checksum} {passage}".encode()).digest()[:16]


def _batches(passages: Iterable[Passage]) -> list[list[Passage]]:
    """Passages of one length go together, so nothing is padded."""
    batches: list[list[Passage]] = []
    for length, group in groupby(sorted(passages, key=len, reverse=True), key=len):
        alike = list(group)
        batches += [alike[run] for run in slices(len(alike), ceil(BATCH_TOKENS / length))]
    return batches
