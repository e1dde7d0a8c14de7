"""Tells a model's reasoning from its answer, for every marker in use."""

import re

_FINAL = "<|channel|>final<|message|>"
# Each opening marker, and what ends its block.
_BLOCKS = {
    "<think>": "</think>",
    # Bedrock's, for gpt-oss.
    "<reasoning>": "</reasoning>",
    "[THINK]": "[/THINK]",
    "<seed:think>": "</seed:think>",
    "◁think▷": "◁/think▷",
    "<|START_THINKING|>": "<|END_THINKING|>",
    # Gemma's, and gpt-oss's, whose answer starts only with its final channel.
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis": _FINAL,
    "<|channel|>commentary": _FINAL,
}
_HARMONY = ("<|start|>", "<|channel|>", "<|message|>", "<|end|>")
REASONING_MARKERS = tuple(dict.fromkeys((*_BLOCKS, *_BLOCKS.values(), "<|channel>", *_HARMONY)))

_OPENS, _CLOSES = ("|".join(map(re.escape, markers)) for markers in (_BLOCKS, dict.fromkeys(_BLOCKS.values())))
_MARKER = re.compile(f"{_OPENS}|{_CLOSES}")
_LEADING = re.compile(rf"\s*(?:<\|start\|>assistant)?({_OPENS})")
_SENTENCE_END = tuple("\n.!?。！？…]")
_QUOTES = tuple("`\"'“‘「（(")


def without_thinking(text: str) -> str:
    """Gives the text without its leading reasoning, which no reader of the answer would see."""
    if not (start := _answer_start(text)):
        return text
    return re.sub(r"<\|(return|end)\|>\s*\Z", "", text[start:].lstrip())


def only_reasoning(text: str) -> bool:
    """Whether the text is reasoning with no answer. An empty text is not, since it counts as an answer."""
    return bool(text.strip()) and not without_thinking(text)


def has_marker(text: str) -> bool:
    return _MARKER.search(text) is not None


def blank_reasoning(text: str) -> str:
    """Replaces all reasoning with spaces, wherever it stands, so that a draft verdict never counts."""
    end = _answer_start(text, eager=True)
    parts = [" " * end]
    for marker in _MARKER.finditer(text, end):
        if marker.start() >= end and marker[0] in _BLOCKS and not _quoted(text, marker):
            stop = _block_end(text, marker[0], marker.end())
            if stop or _after_sentence(text, marker):
                parts += [text[end : marker.start()], " " * ((stop or len(text)) - marker.start())]
                end = stop or len(text)
    return "".join(parts) + text[end:]


def open_reasoning(prompt: str) -> tuple[str, str] | None:
    """Gives the marker and its closing text, if a chat template ends the prompt by opening a block."""
    return next(
        (block for block in _BLOCKS.items() if prompt.rstrip().removesuffix("<|message|>").endswith(block[0])), None
    )


def _block_end(text: str, opening: str, start: int) -> int | None:
    at = text.find(_BLOCKS[opening], start)
    return None if at < 0 else at + len(_BLOCKS[opening])


def _answer_start(text: str, eager: bool = False) -> int:
    if not (first := _MARKER.search(text)):
        return 0
    # Some chat templates open the block themselves, so the reply holds only its end.
    start = first.end() if first[0] not in _BLOCKS and _ends_a_thought(text, first, eager) else 0
    while opened := _LEADING.match(text, start):
        start = _block_end(text, opened[1], opened.end()) or len(text)
    return start


def _ends_a_thought(text: str, marker: re.Match[str], eager: bool) -> bool:
    """Whether a closing marker really ends reasoning, and is not just mentioned in an answer."""
    if _quoted(text, marker):
        return False
    before, after = text[: marker.start()], text[marker.end() :]
    if marker[0] == _FINAL or _after_sentence(text, marker):
        return True
    ends_line = after.startswith(("\n", "\r")) and bool(after.strip())
    return ends_line or (eager and not before[-1].isspace())


def _after_sentence(text: str, marker: re.Match[str]) -> bool:
    before = text[: marker.start()].rstrip(" \t")
    return not before or before.endswith(_SENTENCE_END)


def _quoted(text: str, marker: re.Match[str]) -> bool:
    at = marker.start()
    fenced = text.count("```", 0, at) % 2 == 1 and text.count("```", at) % 2 == 1
    return fenced or (text.endswith(_QUOTES, 0, at) and text.startswith(tuple("`\"'”’」）)"), marker.end()))
