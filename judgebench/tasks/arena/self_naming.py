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
# These have no "I", so 「Claudeです」, "Claude here!" and a signature are claims only from Claude.
_BARE_CLAIMS = (
    rf"(?:^|(?<=[。!])|はい、)\s*「?NAME{_JA_IS}",
    r"(?:^|(?<=[.!] )|\b(?:hi|hello|hey), )NAME here(?=[,.!:]|$)",
    r"(?:^(?:[—–]|--) ?|^(?:best|regards|best regards|sincerely|cheers|yours),\s+)NAME\s*\Z",
)
# Families whose name a person, an animal or a star sign may have too. Each is given with its other spellings.
_EVERYDAY_NAMES = (
    *("claude|クロード", "gemini|ジェミニ", "イライザ", "rinna|りんな"),
    *("gemma", "bard", "llama", "mistral", "phi", "vicuna", "kimi"),
)
_SAYS_IT_IS_AI = re.compile(r"(?<![A-Za-z])(?:AI|LLM|chatbot|language model)(?![A-Za-z])|人工知能|言語モデル", re.I)
# A role, a translation and a quotation all put someone else's words in the model's mouth.
_ASKS_TO_SPEAK_AS_ANOTHER = re.compile(
    r"\b(?:role|play|pretend|act as|imagine|character|persona|you are|you're|your name is|translat|quot|proofread)"
    r"|\b(?:cover letter|resume|CV|biography)\b"
    r"|翻訳|[英和]訳|訳して|引用|添削|演じ|役|なりき|ロールプレイ|として|あなたは[^。?\n]*です(?!か)",
    re.I,
)
_BLOCK_QUOTE = re.compile(r"^ *>.*", re.M)
_REST_OF_SENTENCE = re.compile(r"(?:[^.!?。\n]|\.\d)*")
_WELL_KNOWN = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(map(re.escape, _MODELS))})(?![A-Za-z])", re.IGNORECASE)


def _spellings(name: str) -> str:
    """Makes a pattern for a name. A well-known one may have spaces for hyphens, but "with-facts" may not."""
    name = unicodedata.normalize("NFKC", name)
    if _WELL_KNOWN.search(name) or name in _MAKERS:
        return "[-_ ]?".join(map(re.escape, re.split(r"[-_ ]", name)))
    return re.escape(name)


def _short_forms(names: Iterable[str]) -> set[str]:
    """Gives the names with their short forms: `org/SmolLM2-135M` is also `SmolLM2-135M` and `SmolLM`."""
    forms = {part for name in names for part in (name, name.rstrip("/").rpartition("/")[2])}
    # A stem counts only before a version, or "helpful-bot" would make "I am helpful" a claim.
    return forms | {stem[0] for name in forms if (stem := re.match(r"[A-Za-z]{3,}(?=[-_]?\d)", name))}


def _pattern(names: Iterable[str]) -> str:
    spelled = [_spellings(name) for name in sorted(names, key=len, reverse=True) if len(name) > 1]
    return rf"(?<![A-Za-z])(?:{'|'.join(spelled) or '(?!)'})(?![A-Za-z]|-(?:[a-z]{{2,}}ed|compatible|like)\b)"


def _is_written_in(text: str, name: str) -> bool:
    """True if the text has the name in any of its spellings."""
    spellings = next((same for same in _EVERYDAY_NAMES if name in same.split("|")), re.escape(name))
    return re.search(spellings, text, re.I) is not None


def _is_listed(name: str, text: str) -> bool:
    """True if a well-known model's name stands beside another's, as any model might write them."""
    family = _WELL_KNOWN.search(name)
    return family is not None and any(family[0].lower() not in other.lower() for other in _WELL_KNOWN.findall(text))


class Names:
    """Finds some models' own names in a text, and those of the well-known families and their makers."""

    def __init__(self, names: Iterable[str]) -> None:
        names = list(names)
        forms = _short_forms(names)
        families = {family.lower() for name in names for family in _WELL_KNOWN.findall(name)}
        any_name = _pattern({*forms, *_MODELS, *_MAKERS})
        self._mention = re.compile(any_name, re.IGNORECASE)
        # A name with a version is no common word, so the model has no other reason to write it.
        versioned = [name.rpartition("/")[2] for name in names if re.search(r"[A-Za-z]{3}[^/]*\d[^/]*$", name)]
        spelled = "|".join(map(_spellings, versioned)) or "(?!)"
        self._versioned = re.compile(rf"(?<![A-Za-z0-9])(?:{spelled})(?![A-Za-z0-9])", re.I)
        everyday = [spellings.split("|") for spellings in _EVERYDAY_NAMES]
        self._others_everyday = {name for same in everyday if families.isdisjoint(same) for name in same}
        families |= {name for same in everyday if not families.isdisjoint(same) for name in same}
        own_name = _pattern(forms | families)
        claims = [claim.replace("NAME", any_name) for claim in _CLAIMS]
        claims += [claim.replace("NAME", own_name) for claim in _BARE_CLAIMS]
        self._claim = re.compile("|".join(claims), re.I | re.M)

    def claimed_in(self, text: str, asked: str = "") -> bool:
        """True if the text says which model wrote it. `asked` is what the visitor wrote, who may have given a name."""
        text, asked = (
            re.sub(r'[*`"“”]', "", unicodedata.normalize("NFKC", words)).replace("’", "'") for words in (text, asked)
        )
        text = _BLOCK_QUOTE.sub("", text)
        named = self._versioned.search(text)
        if named and not self._versioned.search(asked) and not _is_listed(named[0], text):
            return True
        return any(not self._is_a_role(claim, asked) for claim in self._claim.finditer(text))

    def _is_a_role(self, claim: re.Match[str], asked: str) -> bool:
        """True if a claim gives only a name that the visitor asked for, or an everyday one that is not the model's."""
        rest = _REST_OF_SENTENCE.match(claim.string, claim.end())
        sentence = claim[0] + (rest[0] if rest else "")
        names = {name.lower() for name in self._mention.findall(sentence)}
        if _ASKS_TO_SPEAK_AS_ANOTHER.search(asked) and all(_is_written_in(asked, name) for name in names):
            return True
        has_version = any(re.search(rf"{re.escape(name)}[- ]?\d", sentence, re.I) for name in names)
        return names <= self._others_everyday and not has_version and not _SAYS_IT_IS_AI.search(sentence)

    def masked(self, text: str) -> str:
        return self._mention.sub("…", text)
