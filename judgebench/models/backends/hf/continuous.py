"""Greedy replies through transformers' own continuous batching, which on CUDA has paged kernels and graphs."""

from collections.abc import Callable, Iterator
from typing import Any

import transformers

from judgebench.messages import note, worded
from judgebench.models.backends.hf.prompts import Prompter
from judgebench.models.backends.hf.rows import Row
from judgebench.models.interface import Request, Sampling

# Those for which a test shows the tokens of `generate`. GPT-NeoX crashes it.
CONTINUOUS_TYPES = frozenset({"llama", "mistral", "qwen2", "qwen3"})
# Its defaults suit a GPU. On a CPU they spend a minute filling all memory.
_ON_A_CPU = {"max_memory_percent": 0.01, "max_batch_tokens": 512, "max_requests_per_batch": 16}
_LOOK_EVERY_SECONDS = 0.02


def suits(model: Any, prompter: Prompter) -> bool:
    """It knows end tokens, and no stop strings."""
    devices = {parameter.device for parameter in model.parameters()}
    whole = len(devices) == 1 and devices.pop().type != "meta" and not hasattr(model, "peft_config")
    windowed = getattr(model.config, "sliding_window", None) is not None
    return model.config.model_type in CONTINUOUS_TYPES and whole and not windowed and prompter.stops_by_token


def is_plain_greedy(request: Request) -> bool:
    """It has one random stream for all rows, and drops penalties."""
    greedy = Sampling(max_new_tokens=request.sampling.max_new_tokens, top_p=request.sampling.top_p)
    return request.sampling == greedy and not (request.streamed or request.symbols)


def finished_rows(
    model: Any, prompter: Prompter, take: Callable[[], Row | None], left_over: list[Row]
) -> Iterator[Row]:
    """`take` gives the next row, if there is one. Rows that it fails on are put in `left_over`."""
    ends = sorted(prompter.end_tokens)
    config = transformers.GenerationConfig(do_sample=False, eos_token_id=ends or None)
    batching = transformers.ContinuousBatchingConfig(**_ON_A_CPU if model.device.type == "cpu" else {})
    running: dict[str, Row] = {}
    try:
        with model.continuous_batching_context_manager(
            config, timeout=5, continuous_batching_config=batching
        ) as manager:
            while manager.is_running():
                while row := take():
                    running[name := str(id(row))] = row
                    manager.add_request(row.prompt, name, max_new_tokens=row.limit)
                if not running:
                    return
                if (result := manager.get_result(timeout=_LOOK_EVERY_SECONDS)) and result.error:
                    raise RuntimeError(result.error)
                if result and result.is_finished():
                    row = running.pop(result.request_id)
                    row.reply = list(result.generated_tokens)
                    row.stopped = prompter.has_stopped(row.reply)
                    yield row
            raise RuntimeError(worded("continuous_batching_ended"))
    except (RuntimeError, ValueError, MemoryError, NotImplementedError) as error:
        note("continuous_batching_failed", cause=str(error).partition("\n")[0][:200])
        left_over += running.values()
