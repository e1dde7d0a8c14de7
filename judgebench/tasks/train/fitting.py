"""Fits a score head and its base to pairs, with transformers' Trainer and the Bradley-Terry loss."""

import json
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
import transformers

from judgebench.analysis.estimator import grouped
from judgebench.errors import InputError
from judgebench.judging.reward_judge import Messages
from judgebench.messages import inform, note, worded
from judgebench.models.backends.hf.hardware import is_out_of_memory, release_memory
from judgebench.models.backends.hf.loading import load_classifier
from judgebench.models.backends.reward import RewardSettings
from judgebench.models.backends.reward.encoding import Encoded, Encoder
from judgebench.models.progress import Bars, Report, shown_on, step
from judgebench.tasks.train.settings import TrainSettings

# The chosen conversation, and the rejected one.
Pair = tuple[Messages, Messages]
Curves = dict[str, list[tuple[int, float]]]
_CURVES = ("loss", "grad_norm", "learning_rate")
_MOST_IN_A_GROUP = 8
# As shares of all steps.
_LOG_EVERY, _SAVE_EVERY, _WARM_UP = 0.02, 0.1, 0.1


def fit(pairs: Sequence[Pair], options: TrainSettings, seed: int, scratch: Path, folder: Path) -> Curves:
    """Trains the model, saves it in `folder`, and gives the training curves.

    It goes on from the last checkpoint in `scratch`, if there is one.
    """
    transformers.set_seed(seed)
    # Trainer moves the model to the GPU, and runs it there in mixed precision.
    base = RewardSettings(path=str(options.base), context_length=options.max_tokens, device="cpu", dtype="float32")
    tokenizer, model, missing = load_classifier(base, num_labels=1, ignore_mismatched_sizes=True)
    if in_the_body := [key for key in missing if key.startswith(f"{model.base_model_prefix}.") and "pooler" not in key]:
        raise InputError(worded("weights_missing", path=base.path, count=len(in_the_body), missing=in_the_body[0]))
    encoder = Encoder(tokenizer, model.config, base)
    encoded, groups = _encoded(pairs, encoder), _by_question(pairs)
    per_group = fmean(len(_conversations(group)) for group in groups)

    def collate(batch: Sequence[Sequence[Pair]]) -> dict[str, torch.Tensor]:
        """Makes a batch that holds each conversation once. A label holds the rows of a chosen and a rejected one."""
        batch_pairs = [pair for group in batch for pair in group]
        rows = {messages: row for row, messages in enumerate(_conversations(batch_pairs))}
        labels = torch.tensor([[rows[side] for side in pair] for pair in batch_pairs])
        return encoder.batch([encoded[messages] for messages in rows]) | {"labels": labels}

    with ExitStack() as shown:
        shown.enter_context(shown_on(shown.enter_context(Bars()).bar))
        trainer = transformers.Trainer(
            _with_lora(model, options.lora) if options.lora else model,
            _arguments(options, max(round(2 * options.batch_size / per_group), 1), seed, scratch),
            collate,
            train_dataset=groups,
            compute_loss_func=_loss,
            callbacks=[_Progress(shown.enter_context(step(worded("training", model=base.path))))],
        )
        trainer.remove_callback(transformers.PrinterCallback)
        _train(trainer, scratch)
    # So that transformers' own pipeline cuts where the training did.
    tokenizer.model_max_length = encoder.limit
    (trainer.model.merge_and_unload() if options.lora else trainer.model).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    history = trainer.state.log_history
    del trainer, model
    release_memory()
    return {name: [(row["step"], float(row[name])) for row in history if name in row] for name in _CURVES}


def _conversations(pairs: Sequence[Pair]) -> list[Messages]:
    return list(dict.fromkeys(side for pair in pairs for side in pair))


def _by_question(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Groups the pairs by question. They share their answers, so together they need far fewer forward passes."""
    groups = []
    for question_pairs in grouped(pairs, lambda pair: pair[0][::2]).values():
        groups.append(question_pairs[:1])
        for pair in question_pairs[1:]:
            if len(_conversations([*groups[-1], pair])) > _MOST_IN_A_GROUP:
                groups.append([])
            groups[-1].append(pair)
    return groups


def _encoded(pairs: Sequence[Pair], encoder: Encoder) -> dict[Messages, Encoded]:
    sides = {messages: encoder.encode(messages) for messages in _conversations(pairs)}
    if cut := sum(side.was_cut for side in sides.values()):
        note("training_texts_cut", count=cut, total=len(sides), limit=encoder.limit)
    return sides


def _loss(outputs: Any, labels: torch.Tensor, **_: object) -> torch.Tensor:
    chosen, rejected = outputs.logits.float()[:, 0][labels].unbind(dim=1)
    return -torch.nn.functional.logsigmoid(chosen - rejected).mean()


def _with_lora(model: Any, rank: int) -> Any:
    import peft

    config = peft.LoraConfig(task_type="SEQ_CLS", r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    return peft.get_peft_model(model, config)


def _arguments(options: TrainSettings, groups_in_a_batch: int, seed: int, scratch: Path) -> Any:
    on_gpu = options.device == "auto" and torch.cuda.is_available()
    return transformers.TrainingArguments(
        str(scratch),
        num_train_epochs=options.epochs,
        learning_rate=options.rate,
        warmup_steps=_WARM_UP,
        per_device_train_batch_size=groups_in_a_batch,
        logging_steps=_LOG_EVERY,
        save_steps=_SAVE_EVERY,
        save_total_limit=2,
        seed=seed,
        use_cpu=options.device == "cpu",
        bf16=on_gpu and torch.cuda.is_bf16_supported(including_emulation=False),
        dataloader_pin_memory=on_gpu,
        remove_unused_columns=False,
        disable_tqdm=True,
        report_to=[],
    )


def _train(trainer: Any, scratch: Path) -> None:
    if checkpoint := _last_checkpoint(scratch):
        inform("training_resumed", step=checkpoint.name.rpartition("-")[2])
    try:
        trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
    except RuntimeError as error:
        if is_out_of_memory(error):
            raise InputError(worded("training_out_of_memory")) from error
        raise


def _last_checkpoint(scratch: Path) -> Path | None:
    """Finds the latest whole checkpoint, and deletes any that were cut short.

    Trainer writes its state last, so a checkpoint without a readable state is not whole.
    """
    steps = {}
    for folder in scratch.glob("checkpoint-*"):
        try:
            steps[folder] = json.loads((folder / "trainer_state.json").read_bytes())["global_step"]
        except (OSError, ValueError):
            shutil.rmtree(folder)
    return max(steps, key=steps.__getitem__, default=None)


class _Progress(transformers.TrainerCallback):
    def __init__(self, report: Report) -> None:
        self._report = report

    def on_step_end(self, args: Any, state: Any, control: Any, **_: object) -> None:
        self._report(state.global_step, state.max_steps)
