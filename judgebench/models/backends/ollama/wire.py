"""Chat completions to and from Ollama's own /api/chat, the only route on which it can be told to cut nothing."""

from typing import Any

from judgebench.messages import worded

Json = dict[str, Any]

# Ollama fills in whatever is left out, from the Modelfile or from its own defaults.
_NEUTRAL = {"top_p": 1, "top_k": 0, "min_p": 0, "repeat_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0}
_OPTIONS = {name: name for name in (*_NEUTRAL, "temperature", "seed", "stop", "num_ctx")}
_OPTIONS |= {"max_tokens": "num_predict", "max_completion_tokens": "num_predict"}


def chat_request(body: Json, options: Json, omit: tuple[str, ...]) -> Json:
    rest = {name: value for name, value in body.items() if name not in _OPTIONS}
    options = {name: value for name, value in _NEUTRAL.items() if name not in omit} | options
    options |= {_OPTIONS[name]: value for name, value in body.items() if name in _OPTIONS}
    options |= rest.pop("options", None) or {}
    if isinstance(options.get("stop"), str):
        options["stop"] = [options["stop"]]
    shape = rest.pop("response_format", None) or {}
    if shape.get("type") in ("json_schema", "json_object"):
        rest["format"] = shape.get("json_schema", {}).get("schema", "json")
    if effort := (rest.pop("reasoning", None) or {}).get("effort") or rest.pop("reasoning_effort", None):
        rest["think"] = effort != "none" and effort
    return {"stream": False} | rest | {"options": options, "truncate": False, "shift": False}


def completion(reply: Json, streamed: bool) -> Json:
    """A whole reply, or one piece of a stream."""
    if "error" in reply:
        return {"error": {"message": str(reply["error"])}}
    message = reply.get("message") or {}
    choice = {
        "index": 0,
        "delta" if streamed else "message": {"content": message.get("content"), "reasoning": message.get("thinking")},
        "finish_reason": None,
        "logprobs": {"content": reply.get("logprobs")},
    }
    if not reply.get("done"):
        return {"choices": [choice]} if streamed else {"error": {"message": worded("ollama_broke_off")}}
    usage = {"prompt_tokens": reply.get("prompt_eval_count"), "completion_tokens": reply.get("eval_count")}
    return {"choices": [choice | {"finish_reason": reply.get("done_reason") or "length"}], "usage": usage}


def refusal(status: int, text: str) -> tuple[int, Json]:
    if "context length" in text or "context size" in text:
        advice = worded("ollama_window_too_small")
        return 400, {"error": {"message": advice}}
    return status, {"error": {"message": text}}
