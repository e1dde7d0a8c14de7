"""Tells when a model says who it is."""

import re
import unicodedata
from collections.abc import Iterable

_MODELS = (
    *("ChatGPT", "GPT", "Claude", "Gemini", "Gemma", "Bard", "Llama", "Mistral", "Mixtral", "Qwen", "Tongyi"),
    *("DeepSeek", "Grok", "Phi", "Vicuna", "SmolLM", "Kimi", "ChatGLM", "Nemotron", "ELYZA", "rinna", "LLM-jp"),
    *(
        "Xwin",
        "Sarashina",
        "PLaMo",
        "通義千問",
        "通义千问",
        "チャットGPT",
        "クロード",
        "ジェミニ",
        "りんな",
        "イライザ",
    ),
)
_MAKERS = (
    *("OpenAI", "Anthropic", "Google", "DeepMind", "Meta", "Alibaba", "xAI", "Microsoft", "LMSYS", "Hugging Face"),
    *("Cohere", "Moonshot", "NVIDIA", "CyberAgent", "アリババ", "グーグル", "オープンAI", "アンソロピック"),
)
_KIND = r"(?:(?!(?:of|the|about|with|for|to) )[\w-]+,? ){0,5}?(?:AI|assistant|model|chatbot|LLM)"
_MADE = r"(?:made|created|developed|trained|built|designed|fine-?tuned)"
_I_AM = r"\bI(?: am|'m)"
_WORDS = r"(?:[\w-]+,? ){0,5}?"
# What may follow a name that is the speaker's own: "I am Google's biggest fan" is no claim.
_ENDS = rf"(?=[\w.-]*(?: ?(?:$|[^\w\s'])| (?:and|an?|from|by|here|your|the|AI|\d)|(?:'s)? {_KIND}\b))"
_JA_I = r"(?:私|わたし|わたくし|僕|ぼく)"
_JA_KIND = r"(?:(?!(?:of|the|about|with|for|to) )[\w-]+,? ){0,5}?(?:AI|モデル|アシスタント|チャットボット|人工知能)"
_JA_IS = r"[A-Za-z0-9 .-]*」?\s*(?:です|だ[。よ]|である|でございます|と(?:いい|言い|申し)ます|と呼ばれ)"
_JA_MADE = r"[^。、\n]{0,8}?(?:が|によって|により|で|に)、?(?:開発|作成|訓練|トレーニング|作)"
_CLAIMS = (
    rf"(?:{_I_AM}|\bmy name(?: is|'s)|\bcall me) (?:(?:called|named|known as|actually|just|an?) )?NAME{_ENDS}",
    rf"{_I_AM} (?:an?|the|your) {_KIND},? {_WORDS}(?:called|named|known as|by|from|based on) (?:the )?NAME",
    rf"(?:{_I_AM}|\bI was|\bI(?: have|'ve) been) (?:{_MADE} by {_WORDS}|based on (?:the )?|powered by )NAME",
    rf"{_I_AM} [\w-]+, (?:an?|the|your) {_KIND} {_WORDS}(?:by|from) NAME",
    rf"\bas (?:an? {_KIND} {_WORDS}(?:by|from) )?NAME[\w.-]*(?: AI)?, I\b",
    rf"{_JA_I}(?:の名前)?は、?\s*「?NAME(?:{_JA_IS}|[A-Za-z0-9 .-]*」?"
    rf"(?:、|という|の)[^。、\nをに]{{0,15}}{_JA_KIND}(?![をがにはの]))",
    rf"{_JA_I}は、?\s*NAME{_JA_MADE}(?:され|られ|(?:した|った)[^。\nをに]{{0,20}}{_JA_KIND}(?![をがにはの]))",
    rf"{_JA_I}は[^。\nをに]{{0,30}}{_JA_KIND}(?:の|、|である)?\s*「?NAME{_JA_IS}",
    r"NAME[A-Za-z0-9 .-]*」?と申します",
    rf"(?:こんにちは|こんばんは|はじめまして|初めまして|どうも)[、。!\s]*「?NAME{_JA_IS}",
)


def _spelled(name: str) -> str:
    return "[-_ ]?".join(map(re.escape, re.split(r"[-_ ]", unicodedata.normalize("NFKC", name))))


def _pattern(names: Iterable[str]) -> str:
    """`org/SmolLM2-135M` is also `SmolLM2 135M` and `SmolLM`."""
    own = {part for name in names for part in (name, name.rstrip("/").rpartition("/")[2])}
    # A stem counts only before a version, or "helpful-bot" would make "I am helpful" a claim.
    own |= {stem[0] for name in own if (stem := re.match(r"[A-Za-z]{3,}(?=[-_]?\d)", name))}
    spelled = [_spelled(name) for name in sorted({*own, *_MODELS, *_MAKERS}, key=len, reverse=True) if len(name) > 1]
    return rf"(?<![A-Za-z])(?:{'|'.join(spelled)})(?![A-Za-z]|-[a-z]{{2,}}ed\b)"


_WELL_KNOWN = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(map(_spelled, _MODELS))})(?![A-Za-z])", re.IGNORECASE)


def _is_listed(name: str, text: str) -> bool:
    """A well-known model's name beside another's, as any model might write them."""
    own = _WELL_KNOWN.search(name)
    return own is not None and any(own[0].lower() not in other.lower() for other in _WELL_KNOWN.findall(text))


class Names:
    """Some models' own names, with those of the well-known families and their makers."""

    def __init__(self, names: Iterable[str]) -> None:
        names = list(names)
        name = _pattern(names)
        # A name with a digit or a hyphen is no common word, so the model has no other reason to write it.
        telling = [_spelled(own.rpartition("/")[2]) for own in names if re.search(r"[A-Za-z].*[\d-]", own)]
        self._telling = re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(telling) or '(?!)'})(?![A-Za-z0-9])", re.I)
        self._mention = re.compile(name, re.IGNORECASE)
        self._claim = re.compile("|".join(claim.replace("NAME", name) for claim in _CLAIMS), re.I | re.M)

    def claimed_in(self, text: str, asked: str = "") -> bool:
        """`asked` is what the visitor wrote, who may have brought the name up."""
        text, asked = (re.sub(r'[*`"“”]', "", unicodedata.normalize("NFKC", each)) for each in (text, asked))
        named = self._telling.search(text)
        unprompted = named and not self._telling.search(asked) and not _is_listed(named[0], text)
        return bool(unprompted or self._claim.search(text.replace("’", "'")))

    def masked(self, text: str) -> str:
        return self._mention.sub("…", text)
