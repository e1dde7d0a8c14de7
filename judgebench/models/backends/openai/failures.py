"""Decides what a server's refusal means: try again, fail this request, or stop the run."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass

from judgebench.errors import CallsFailedError, InputError
from judgebench.messages import worded
from judgebench.models.backends.openai.options import OpenAIOptions
from judgebench.models.transport import redacted

_NO_QUOTA = re.compile(r"insufficient_quota|exceeded your current quota|credit balance|billing_hard_limit", re.I)
_WRONG_KEY = re.compile(r"invalid_api_key|api key not valid|(incorrect|invalid) api key", re.I)
_NO_MODEL = re.compile(r"model_not_found|(unknown|invalid) model|model\b.*(not found|does not exist)|is pinned", re.I)
_TOO_LONG = re.compile(
    r"context.(length|window|size)|too long|too large|too many tokens|max(imum)?.model.len|max_tokens must be at least",
    re.I,
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|billing_hard_limit|per.?day", re.I)
_PER_MINUTE = re.compile(r"per.?(minute|second)", re.I)
_MODERATED = re.compile(r"moderat|flagged|content.(filter|policy|management)|guardrail|safety", re.I)
_BUSY = re.compile(r"rate.limit|overloaded|server.error|unavailable|try again|timed? ?out", re.I)
_SMALLEST_LIMIT = 16
_SCHEMA = re.compile(r"response.format|json.schema|structured.output|grammar", re.I)


def no_logprobs_error(settings: OpenAIOptions) -> InputError:
    return InputError(worded("no_logprobs", model=settings.display_name))


@dataclass(frozen=True)
class Refusal:
    """Holds a server's error response, with no key in its message."""

    status: int
    message: str
    # The error's code, type and param.
    details: str
    # The seconds that the server asks us to wait.
    wait: float | None = None

    @classmethod
    def read(cls, status: int, body: object, secrets: Collection[str], wait: float | None = None) -> "Refusal":
        """Reads an error's body. An error inside a 200 is taken as the status that it names."""
        body = body[0] if isinstance(body, list) and body else body
        body = body.get("error") or body if isinstance(body, dict) else body
        fields = body if isinstance(body, dict) else {}
        message = str(fields.get("message") or fields.get("detail") or body or worded("no_reason_given"))
        more = json.dumps(fields.get("details"), default=str)
        named = [fields.get(name) or "" for name in ("code", "type", "param")]
        details = " ".join(map(str, [*named, *re.findall(r'"quotaId": "([^"]*)"', more)]))
        if status < 400:
            code = re.search(r"\b[45]\d\d\b", f"{fields.get('code')} {fields.get('status')}")
            status = int(code[0]) if code else 500 if _BUSY.search(f"{details} {message}") else 400
        delay = re.search(r'(?:"retryDelay": "|(?:retry|try again) in )(\d+(?:\.\d+)?) ?s', more + message, re.I)
        return cls(status, redacted(message, secrets), details, float(delay[1]) if wait is None and delay else wait)

    def __str__(self) -> str:
        return f"HTTP {self.status}: {self.message}"

    @property
    def transient(self) -> bool:
        return self.status in (408, 409, 429) or self.status >= 500

    @property
    def may_be_billed(self) -> bool:
        """Whether the model may have done its work before a gateway gave up or the server broke."""
        return self.status == 408 or (self.status >= 500 and self.status not in (501, 503, 529))

    @property
    def may_be_about_schema(self) -> bool:
        """Whether the server may have refused the JSON schema.

        Servers word this in too many ways to match, so only the other known causes are ruled out.
        """
        text = f"{self.details} {self.message}"
        if self.status in (400, 422):
            return not any(cause.search(text) for cause in (_NO_QUOTA, _WRONG_KEY, _TOO_LONG))
        return self.status in (404, 500, 501) and bool(_SCHEMA.search(text))

    def room(self, limit: int) -> int | None:
        """Gives a token limit to try, if the server refused this one and said enough to tell."""
        if most := re.search(r"at most (\d+) completion tokens", self.message):
            return int(most[1])
        context = re.search(r"(?:context length is (?:only )?|max_model_len=(?:max_total_tokens=)?)(\d+)", self.message)
        prompt = re.search(r"(at least |passed )?\b(\d+) (?:in the messages|input tokens)", self.message)
        if not context:
            return None
        room = int(context[1]) - (int(prompt[2]) if prompt else 0)
        if prompt and not prompt[1]:
            return room
        # vLLM stops counting at the first token too many, so the prompt may be any amount longer than it says.
        about_the_limit = prompt or re.search(r"output tokens|max_model_len", self.message)
        return half if about_the_limit and (half := min(limit // 2, room)) >= _SMALLEST_LIMIT else None

    def raise_if_fatal(self, settings: OpenAIOptions, sent: Collection[str]) -> None:
        """Raises if every other request would be refused in the same way."""
        text = f"{self.details} {self.message}"
        who = worded("model_at_server", model=settings.display_name, server=settings.server)
        passing = self.status == 429 and (self.wait is not None or _PER_MINUTE.search(text))
        if self.status == 402 or (_NO_QUOTA.search(text) and (not passing or _NO_CREDIT.search(text))):
            raise CallsFailedError(worded("quota_used_up", who=who, refusal=self))
        if self.transient or (self.status in (400, 403) and _MODERATED.search(text) and not _WRONG_KEY.search(text)):
            return
        if self.status in (401, 403) or _WRONG_KEY.search(text):
            variable = settings.key_variable
            advice = worded("check_the_key", variable=variable) if variable else worded("name_the_key")
            raise InputError(worded("access_refused", who=who, refusal=self, advice=advice))
        if self.status in (404, 405) or _NO_MODEL.search(text):
            raise InputError(worded("no_such_model", server=settings.server, name=settings.name, refusal=self))
        if _TOO_LONG.search(text):
            return
        named = {match.start(): name for name in sent if (match := re.search(rf"\b{re.escape(name)}\b", text))}
        if named:
            parameter = named[min(named)]
            raise InputError(
                worded(
                    "parameter_refused",
                    who=who,
                    parameter=parameter,
                    refusal=self,
                    remedy=_remedy(parameter, settings),
                )
            )


def _remedy(parameter: str, settings: OpenAIOptions) -> str:
    if parameter in settings.extra_body:
        return worded("change_extra_body")
    if parameter in settings.neutral_sampling and parameter != "top_p":
        return worded("drop_neutral_sampling")
    if parameter == "response_format":
        return worded("drop_structured_output")
    if parameter == "logprobs":
        return worded("use_text_verdicts")
    if parameter == "top_logprobs":
        return worded("lower_top_logprobs")
    if parameter.startswith("max_"):
        other = "max_completion_tokens" if parameter == "max_tokens" else "max_tokens"
        return worded("change_limit_key", other=other)
    return worded("omit_parameter", detail=",".join((*settings.omit, parameter)))
