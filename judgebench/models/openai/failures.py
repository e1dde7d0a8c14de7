"""What a server's refusal means: try again, fail this request, or stop the run."""

import re
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from judgebench.errors import CallsFailedError, InputError
from judgebench.models.openai.settings import OpenAISettings

_LONGEST_MESSAGE = 300
_NO_QUOTA = re.compile(r"insufficient_quota|exceeded your current quota|credit balance|billing_hard_limit", re.I)
_WRONG_KEY = re.compile(r"invalid_api_key|api key not valid|(incorrect|invalid) api key", re.I)
_NO_MODEL = re.compile(r"model_not_found|(unknown|invalid) model|model\b.*(not found|does not exist)|is pinned", re.I)
_TOO_LONG = re.compile(r"context.(length|window|size)|too long|too large|too many tokens", re.I)
_SCHEMA = re.compile(r"response.format|json.schema|structured.output|grammar", re.I)


class MissingKeyError(InputError):
    """The environment lacks the key that a real call needs."""


class TransientError(Exception):
    """A failure that a later attempt may not meet."""

    def __init__(
        self, message: str, *, wait: float | None = None, rate_limited: bool = False, unreachable: bool = False
    ) -> None:
        super().__init__(message)
        self.wait = wait
        self.rate_limited = rate_limited
        self.unreachable = unreachable


def no_logprobs_error(settings: OpenAISettings) -> InputError:
    return InputError(
        f"{settings.display_name} gives no log-probabilities, which judge.verdict=logprobs needs. "
        "Use judge.verdict=text, or another judge_model."
    )


def redacted(text: str, key: str | None) -> str:
    """One short line with no key in it. Servers echo keys, whole or with the middle starred out."""
    if key:
        text = text.replace(key, "<key>")
    text = " ".join(re.sub(r"\bsk-[\w*.-]{4,}|[\w-]+\*{3,}[\w-]*", "<key>", text).split())
    return text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE] + "…"


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that the server asks us to wait."""
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None


@dataclass(frozen=True)
class Refusal:
    status: int
    message: str
    # The error's code, type and param.
    details: str

    @classmethod
    def read(cls, status: int, body: object, key: str | None) -> "Refusal":
        fields = body if isinstance(body, dict) else {}
        message = fields.get("message") or fields.get("detail") or body or "no reason given"
        details = " ".join(str(fields.get(name) or "") for name in ("code", "type", "param"))
        return cls(status, redacted(str(message), key), details)

    def __str__(self) -> str:
        return f"HTTP {self.status}: {self.message}"

    @property
    def transient(self) -> bool:
        return self.status in (408, 409, 429) or self.status >= 500

    @property
    def may_be_about_schema(self) -> bool:
        """Servers word this in too many ways to match, so only the other known causes are ruled out."""
        text = f"{self.details} {self.message}"
        if self.status in (400, 422):
            return not any(cause.search(text) for cause in (_NO_QUOTA, _WRONG_KEY, _TOO_LONG))
        return self.status in (404, 500, 501) and bool(_SCHEMA.search(text))

    def room(self) -> int | None:
        """How many new tokens would fit, if the server refused the limit and said enough to tell."""
        if most := re.search(r"at most (\d+) completion tokens", self.message):
            return int(most[1])
        context = re.search(r"maximum context length is (\d+)", self.message)
        prompt = re.search(r"(?<!at least )\b(\d+) (in the messages|input tokens)", self.message)
        return int(context[1]) - int(prompt[1]) if context and prompt else None

    def raise_if_fatal(self, settings: OpenAISettings, sent: Collection[str]) -> None:
        """Raises if every other request would be refused in the same way."""
        text = f"{self.details} {self.message}"
        who = f"{settings.display_name} at {settings.server}"
        if self.status == 402 or _NO_QUOTA.search(text):
            raise CallsFailedError(f"The quota for {who} is used up ({self})")
        if self.transient:
            return
        if self.status in (401, 403) or _WRONG_KEY.search(text):
            variable = settings.key_variable
            advice = f"Check the key in {variable}." if variable else "Set .api_key_env to the key's variable."
            raise InputError(f"{who} refused access ({self}). {advice}")
        if self.status in (404, 405) or _NO_MODEL.search(text):
            raise InputError(f"{settings.server} has no model {settings.name} ({self}). Check .name and .base_url.")
        if _TOO_LONG.search(text):
            return
        named = {found.start(): name for name in sent if (found := re.search(rf"\b{re.escape(name)}\b", text))}
        if named:
            parameter = named[min(named)]
            raise InputError(f"{who} refused {parameter} ({self}). {_remedy(parameter, settings)}")


def _remedy(parameter: str, settings: OpenAISettings) -> str:
    if parameter in settings.extra_body:
        return "Change the model's .extra_body."
    if parameter == "logprobs":
        return "Use judge.verdict=text, or another judge_model."
    if parameter == "top_logprobs":
        return "Lower judge_model.top_logprobs, or use judge.verdict=text."
    if parameter.startswith("max_"):
        other = "max_completion_tokens" if parameter == "max_tokens" else "max_tokens"
        return f"Set the model's .max_tokens_key={other}, or lower the token limit."
    return f"Set the model's .omit=[{','.join((*settings.omit, parameter))}]."
