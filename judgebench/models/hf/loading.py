"""Loads a checkpoint's tokenizer and weights, quietly."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from judgebench.errors import InputError
from judgebench.messages import note
from judgebench.models.hf.checkpoint import downloaded_commit, local_folder
from judgebench.models.hf.hardware import best_dtype, placement
from judgebench.models.hf.pieces import PlainSentencePiece
from judgebench.models.hf.settings import HfSettings

_ROUND_TRIP = "Two  spaces, 日本語の鬱と𠮷, 🙂"


def load_tokenizer(settings: HfSettings) -> Any:
    with _loading(settings) as (source, revision):
        if settings.tokenizer == "sentencepiece":
            tokenizer = PlainSentencePiece(transformers.utils.cached_file(source, "spiece.model", revision=revision))
        else:
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                source, revision=revision, trust_remote_code=settings.trust_remote_code
            )
    tokens = tokenizer.encode(_ROUND_TRIP, add_special_tokens=False)
    returned = tokenizer.decode(tokens, clean_up_tokenization_spaces=False).strip()
    if returned != _ROUND_TRIP:
        note("tokenizer_loses_text", model=settings.path, text=_ROUND_TRIP, returned=returned)
    return tokenizer


def load_weights(settings: HfSettings) -> Any:
    with _loading(settings) as (source, revision):
        model, report = transformers.AutoModelForCausalLM.from_pretrained(
            source,
            revision=revision,
            trust_remote_code=settings.trust_remote_code,
            dtype=best_dtype(settings),
            device_map=placement(settings),
            output_loading_info=True,
        )
    # transformers would fill these with random numbers, and its warning is silenced.
    if missing := sorted(report["missing_keys"]):
        raise InputError(f"{settings.path} lacks {len(missing)} of a language model's weights, such as {missing[0]}.")
    return model.eval()


@contextmanager
def _loading(settings: HfSettings) -> Iterator[tuple[str, str | None]]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    for name in ("httpx", "httpx2"):
        logging.getLogger(name).setLevel(logging.WARNING)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        # Held to the commit already here, so that new weights never mix with replies cached from the old.
        yield str(local_folder(settings) or settings.path), downloaded_commit(settings) or settings.revision
    except torch.OutOfMemoryError as error:
        raise InputError(f"{settings.path} does not fit in memory. Try .device_map=auto or a smaller model.") from error
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"Cannot load {settings.path}: {cause}") from error
