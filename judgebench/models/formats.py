"""Defines chat formats, for checkpoints whose tokenizer has no template."""

from dataclasses import dataclass, replace
from pathlib import Path

from judgebench.errors import InputError
from judgebench.messages import worded


@dataclass(frozen=True, kw_only=True)
class ChatFormat:
    # Jinja, as in Hugging Face tokenizers. None means the tokenizer's own.
    template: str | None = None
    default_system: str | None = None
    # False puts the system prompt at the top of the first user turn.
    system_role: bool = True
    # Added as a token: written into the text, it changes how SentencePiece splits the first word.
    add_bos: bool = False
    # What the model writes between the prompt and the first word of its reply.
    reply_gap: str = ""
    newline: str = "\n"
    stop: tuple[str, ...] = ()


def _template(*, user: str, assistant: str, system: str = "''", start: str = "''", end: str = "''") -> str:
    """Builds a template from one Jinja expression for each role, and for the start and the end."""
    return (
        f"{{{{ {start} }}}}{{% for m in messages %}}"
        f"{{% if m.role == 'system' %}}{{{{ {system} }}}}"
        f"{{% elif m.role == 'user' %}}{{{{ {user} }}}}"
        f"{{% else %}}{{{{ {assistant} }}}}{{% endif %}}"
        f"{{% endfor %}}{{{{ {end} }}}}"
    )


_LLAMA2_TEMPLATE = _template(
    start="bos_token + '[INST] '",
    system=r"'<<SYS>>\n' + m.content + '\n<</SYS>>\n\n'",
    user="m.content + ' [/INST]'",
    assistant="' ' + m.content + ' ' + eos_token + bos_token + '[INST] '",
)
_LLAMA2 = ChatFormat(template=_LLAMA2_TEMPLATE, reply_gap=" ")
_CHATML_TURN = r"'<|im_start|>' + m.role + '\n' + m.content + '<|im_end|>\n'"

FORMATS = {
    "vicuna": ChatFormat(
        template=_template(
            system="m.content + ' '",
            user="'USER: ' + m.content + ' '",
            assistant="'ASSISTANT: ' + m.content + eos_token",
            end="'ASSISTANT:'",
        ),
        default_system=(
            "A chat between a curious user and an artificial intelligence assistant. "
            "The assistant gives helpful, detailed, and polite answers to the user's questions."
        ),
        add_bos=True,
        reply_gap=" ",
    ),
    "rinna": ChatFormat(
        template=_template(
            user="'ユーザー: ' + m.content + '<NL>'", assistant="'システム: ' + m.content + '<NL>'", end="'システム: '"
        ),
        system_role=False,
        newline="<NL>",
        stop=("<NL>ユーザー: ",),
    ),
    "llm-jp": ChatFormat(
        template=_template(user="m.content + '### 回答：'", assistant=r"m.content + '\n'"), system_role=False
    ),
    "llama2": _LLAMA2,
    # ELYZA's card ends the prompt with a space.
    "elyza": replace(
        _LLAMA2,
        template=_LLAMA2_TEMPLATE + " ",
        reply_gap="",
        default_system="あなたは誠実で優秀な日本人のアシスタントです。",
    ),
    "chatml": ChatFormat(
        template=_template(
            system=_CHATML_TURN, user=_CHATML_TURN, assistant=_CHATML_TURN, end=r"'<|im_start|>assistant\n'"
        ),
        stop=("<|im_end|>",),
    ),
}


def chat_format(choice: str | None) -> ChatFormat:
    """Gives the format that a `chat_template` setting names."""
    if choice is None:
        return ChatFormat()
    if choice in FORMATS:
        return FORMATS[choice]
    if "{{" in choice or "{%" in choice:
        return ChatFormat(template=choice)
    try:
        return ChatFormat(template=Path(choice).expanduser().read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError) as error:
        raise InputError(worded("chat_template_unreadable", choice=choice, choices=_choices())) from error


def no_template_error(path: str) -> InputError:
    return InputError(worded("no_chat_template", path=path, choices=_choices()))


def _choices() -> str:
    return worded("template_choices", formats=", ".join(FORMATS))
