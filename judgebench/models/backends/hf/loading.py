"""Loads a checkpoint's tokenizer and weights, quietly."""

import json
import logging
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import Any

import sentencepiece
import torch
import transformers
from huggingface_hub.utils import tqdm
from safetensors import SafetensorError
from transformers.utils.chat_template_utils import render_jinja_template

from judgebench.errors import InputError
from judgebench.messages import note, worded
from judgebench.models.backends.hf.checkpoint import (
    ADAPTER_CONFIG,
    adapter_base,
    downloaded_commit,
    local_folder,
    refuse_score_head,
)
from judgebench.models.backends.hf.hardware import best_dtype, placement
from judgebench.models.backends.hf.options import HfOptions
from judgebench.models.progress import Report, is_shown, step

# Noncharacters stand for the template's own control tokens. SentencePiece never makes those from text.
_BOS, _EOS = "\ufdd0", "\ufdd1"
_ROUND_TRIP = "Two  spaces, 日本語の鬱と𠮷, 🙂"
_PIECES = ("spiece.model", "tokenizer.model")


@contextmanager
def download_progress(model: str) -> Iterator[dict[str, Any]]:
    """Gives the options that make `from_pretrained` report its downloads on our progress display."""
    # The hub downloads in threads of its own.
    context, reports = copy_context(), list[Report]()

    class Bar(tqdm):
        """Counts downloaded bytes itself, because the hub's bars count nothing once they are switched off."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})
            self._counts_bytes = options.get("unit") == "B"

        def update(self, n: float | None = 1) -> None:
            if self._counts_bytes and n:
                self.n += n
                if not reports:
                    line = context.run(lambda: step(worded("downloading_weights", model=model)))
                    reports.append(shown.enter_context(line))
                reports[0](self.n / 1e6, self.total and self.total / 1e6)

    with ExitStack() as shown:
        yield {"tqdm_class": Bar} if is_shown() else {}


class PlainSentencePiece:
    """Wraps a SentencePiece model in the part of a Hugging Face tokenizer's interface that prompts use."""

    chat_template = None

    def __init__(self, file: str, space_after_end: bool = True) -> None:
        try:
            self._pieces = sentencepiece.SentencePieceProcessor(model_file=file)
        except RuntimeError as error:
            raise ValueError(worded("not_sentencepiece", file=file)) from error
        self._space_after_end = space_after_end
        self.added_tokens_decoder: dict[int, Any] = {}
        self.bos_token_id = self._pieces.bos_id() if self._pieces.bos_id() >= 0 else None
        self.eos_token_id = self._pieces.eos_id() if self._pieces.eos_id() >= 0 else None

    def get_added_vocab(self) -> dict[str, int]:
        return {}

    def encode(self, text: str, **_: Any) -> list[int]:
        return self._pieces.encode(text)

    def decode(self, tokens: Sequence[int], **_: Any) -> str:
        # The embedding table may be padded beyond the vocabulary.
        return self._pieces.decode([token for token in tokens if token < len(self._pieces)])

    def apply_chat_template(
        self, conversation: list[dict[str, str]], *, return_dict: bool, sanitize_control_tokens: bool, **options: Any
    ) -> list[int]:
        plain = [turn | {"content": re.sub(f"[{_BOS}{_EOS}]", "", turn["content"])} for turn in conversation]
        rendered, _ = render_jinja_template([plain], bos_token=_BOS, eos_token=_EOS, **options)
        controls = {_BOS: self.bos_token_id, _EOS: self.eos_token_id}
        parts = re.split(f"([{_BOS}{_EOS}])", rendered[0])
        tokens = [
            [controls[part]] if part in controls else self._encode_after(before, part)
            for before, part in zip(["", *parts], parts, strict=False)
        ]
        return [token for part in tokens for token in part if token is not None]

    def _encode_after(self, before: str, text: str) -> list[int]:
        if before != _EOS or self._space_after_end:
            return self.encode(text)
        # A checkpoint with `legacy: false` was trained with no space added here. The noncharacter takes it away.
        return self.encode(_EOS + text)[len(self.encode(_EOS)) :]


def load_tokenizer(settings: HfOptions) -> Any:
    """Loads a checkpoint's tokenizer and template. An adapter that has none of its own gets its base's."""
    base = _base(settings)
    files = [source for source in (settings, base) if source]
    if settings.tokenizer == "sentencepiece" and not any(_fetch(source, *_PIECES) for source in files):
        # Many fine-tunes of a preset's model are saved with the converted tokenizer alone.
        note("no_sentencepiece", model=settings.path)
        return load_tokenizer(settings.model_copy(update={"tokenizer": "auto"}))
    names = _PIECES if settings.tokenizer == "sentencepiece" else ("tokenizer.json", "vocab.json", *_PIECES)
    tokenizer = _tokenizer(base if base and not _fetch(settings, *names) else settings)
    if settings.tokenizer == "auto":
        template = _template(settings) if base else tokenizer.chat_template
        tokenizer.chat_template = template or tokenizer.chat_template or _template(base or settings)
    tokens = tokenizer.encode(_ROUND_TRIP, add_special_tokens=False)
    returned = tokenizer.decode(tokens, clean_up_tokenization_spaces=False).strip()
    if returned != _ROUND_TRIP:
        note("tokenizer_loses_text", model=settings.path, text=_ROUND_TRIP, returned=returned)
    return tokenizer


def _tokenizer(settings: HfOptions) -> Any:
    with _loading(settings) as (source, revision):
        if settings.tokenizer == "auto":
            return transformers.AutoTokenizer.from_pretrained(
                source, revision=revision, trust_remote_code=settings.trust_remote_code
            )
        if (file := _fetch(settings, *_PIECES)) is None:
            raise InputError(worded("no_pieces_file", pieces=", ".join(_PIECES), path=settings.path))
        legacy = _json(settings, "tokenizer_config.json").get("legacy")
        return PlainSentencePiece(str(file), space_after_end=legacy is not False)


def _template(settings: HfOptions) -> Any:
    if file := _fetch(settings, "chat_template.jinja"):
        return file.read_text(encoding="utf-8")
    # A model that also reads images may keep its template in the second file.
    templates = (_json(settings, name).get("chat_template") for name in ("tokenizer_config.json", "chat_template.json"))
    template = next(filter(None, templates), None)
    return {one["name"]: one["template"] for one in template} if isinstance(template, list) else template


def _json(settings: HfOptions, name: str) -> dict[str, Any]:
    with _loading(settings):
        return json.loads(file.read_bytes()) if (file := _fetch(settings, name)) else {}


def _fetch(settings: HfOptions, *names: str) -> Path | None:
    """Fetches the first of these files that the checkpoint has."""
    lenient = {"_raise_exceptions_for_missing_entries": False, "_raise_exceptions_for_connection_errors": False}
    with _loading(settings) as (source, revision):
        files = (transformers.utils.cached_file(source, name, revision=revision, **lenient) for name in names)
        return next((Path(file) for file in files if file), None)


def _base(settings: HfOptions) -> HfOptions | None:
    # The cache key names the commit that these two come from.
    _fetch(settings, ADAPTER_CONFIG, "config.json")
    return adapter_base(settings)


def load_config(settings: HfOptions, name: str) -> dict[str, Any]:
    """Reads one of a checkpoint's JSON files, or of its base if an adapter lacks it."""
    base = _base(settings)
    return _json(settings, name) or (_json(base, name) if base else {})


def load_weights(settings: HfOptions) -> Any:
    base = _base(settings)
    # Only now is a hub model's config here.
    refuse_score_head(settings)
    return _with_adapter(_full_weights(base), settings) if base else _full_weights(settings)


def load_classifier(settings: HfOptions, **config: Any) -> tuple[Any, Any, list[str]]:
    """Loads the tokenizer and a model with a score head, and lists the weights that its checkpoint lacks."""
    if _base(settings):
        raise InputError(worded("reward_adapter", path=settings.path))
    model, missing = _pretrained(transformers.AutoModelForSequenceClassification, settings, **config)
    return _tokenizer(settings), model, missing


def _with_adapter(model: Any, settings: HfOptions) -> Any:
    """Loads an adapter over its base. It is not merged, since in bfloat16 that would round much of it away."""
    import peft

    with _loading(settings) as (source, revision), warnings.catch_warnings():
        # peft only warns, and would then answer as the base does.
        warnings.filterwarnings("ignore", ".*unexpected adapter keys")
        warnings.filterwarnings("error", ".*missing adapter keys")
        try:
            saved = peft.load_peft_weights(source, device="cpu", revision=revision)
            _fit_embeddings(model, saved)
            tuned = peft.PeftModel.from_pretrained(model, source, revision=revision)
            # Loaded again for its report, which from_pretrained keeps to itself.
            report: Any = peft.set_peft_model_state_dict(tuned, saved)
        except torch.OutOfMemoryError:
            raise
        except (RuntimeError, UserWarning) as error:
            cause = " ".join(str(error).split())[:300]
            raise InputError(worded("adapter_misfits", path=settings.path, cause=cause)) from error
    if unused := sorted(report.unexpected_keys):
        raise InputError(worded("adapter_keys_unused", path=settings.path, count=len(unused), key=unused[0]))
    return tuned.get_base_model().eval()


def _fit_embeddings(model: Any, saved: dict[str, torch.Tensor]) -> None:
    """Resizes the embeddings to those saved in an adapter that was trained after tokens were added."""
    table = model.get_input_embeddings()
    name = next(name for name, module in model.named_modules() if module is table)
    endings = (f".{name}.weight", f".{name}.base_layer.weight", f".{name}.token_adapter.base_layer.weight")
    rows = next((len(weights) for key, weights in saved.items() if key.endswith(endings)), len(table.weight))
    if rows != len(table.weight):
        model.resize_token_embeddings(rows, mean_resizing=False)


def _model_class(source: str, revision: str | None) -> Any:
    """Chooses the class to load a checkpoint with.

    Some models that also read images are registered only as such, though they answer text.
    """
    from transformers.models.auto import modeling_auto as known

    kind = transformers.PreTrainedConfig.get_config_dict(source, revision=revision)[0].get("model_type")
    if kind in known.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES and kind not in known.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES:
        return transformers.AutoModelForImageTextToText
    return transformers.AutoModelForCausalLM


def _count_weights(kind: Any, settings: HfOptions) -> int:
    with _loading(settings) as (source, revision), torch.device("meta"):
        trust = {"trust_remote_code": settings.trust_remote_code}
        config = transformers.AutoConfig.from_pretrained(source, revision=revision, **trust)
        return int(kind.from_config(config, **trust).num_parameters())


def _pretrained(kind: Any, settings: HfOptions, **config: Any) -> tuple[Any, list[str]]:
    """Loads a model, and lists its missing weights, which transformers fills with random numbers."""
    with _loading(settings) as (source, revision), download_progress(settings.display_name) as shown:
        model, report = kind.from_pretrained(
            source,
            revision=revision,
            trust_remote_code=settings.trust_remote_code,
            dtype=best_dtype(settings),
            device_map=placement(settings, partial(_count_weights, kind, settings)),
            output_loading_info=True,
            **({} if local_folder(settings) else shown),
            **config,
        )
    return model, sorted(report["missing_keys"])


def _full_weights(settings: HfOptions) -> Any:
    with _loading(settings) as (source, revision):
        model, missing = _pretrained(_model_class(source, revision), settings)
    if missing:
        raise InputError(worded("weights_missing", path=settings.path, count=len(missing), missing=missing[0]))
    if model.config.is_encoder_decoder:
        raise InputError(worded("encoder_decoder", path=settings.path))
    return model.eval()


@contextmanager
def _loading(settings: HfOptions) -> Iterator[tuple[str, str | None]]:
    # Otherwise loading a model that has only .bin weights may ask the Hub, in the user's name, to convert it.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    for name in ("httpx", "httpx2"):
        logging.getLogger(name).setLevel(logging.WARNING)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        # Held to the commit already here, so that new weights never mix with replies cached from the old.
        yield str(local_folder(settings) or settings.path), downloaded_commit(settings) or settings.revision
    except torch.OutOfMemoryError as error:
        raise InputError(worded("model_too_large", path=settings.path)) from error
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(worded("cannot_load", path=settings.path, cause=cause)) from error
