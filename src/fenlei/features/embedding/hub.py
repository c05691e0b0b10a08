"""Checkpoints from Hugging Face, through its own client, so that HF_ENDPOINT, HF_HOME and HF_HUB_OFFLINE apply."""

from pathlib import Path

from fenlei.core.errors import InputError, optional
from fenlei.core.messages import Message
from fenlei.features.embedding.checkpoint import FILES, WEIGHTS, is_complete


def download(name: str, revision: str | None = None) -> Path:
    """The checkpoint's folder, which is named after its revision. One that is already here needs no network."""
    hub = optional("huggingface_hub", "encoder")
    try:
        weights = hub.try_to_load_from_cache(name, WEIGHTS, revision=revision)
        if isinstance(weights, str) and is_complete(Path(weights).parent):
            return Path(weights).parent
        folder = Path(hub.snapshot_download(name, revision=revision, allow_patterns=list(FILES)))
    except hub.errors.HFValidationError:
        raise InputError(
            Message(
                "The encoder {name} is neither a folder nor a name on Hugging Face. "
                "Give auto, a folder, or a name such as google-bert/bert-base-chinese.",
                name=name,
            )
        ) from None
    except (OSError, hub.errors.HTTPError) as error:
        raise InputError(
            Message(
                "Cannot download the encoder {name} ({type}). "
                "Check its name and the network, or set HF_ENDPOINT to a mirror, or copy its files into a folder.",
                name=name,
                type=type(error).__name__,
            )
        ) from None
    if not is_complete(folder):
        raise InputError(
            Message(
                "The encoder {name} has no {weights} or no tokenizer. Choose a checkpoint that has both.",
                name=name,
                weights=WEIGHTS,
            )
        )
    return folder
