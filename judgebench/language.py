"""Tells which language a text's prose is in, and how long the text is, by counting scripts."""

import re
from collections.abc import Iterable

from judgebench.settings import Language

_NOT_PROSE = re.compile(r"```.*?(```|\Z)|`[^`\n]*`|https?://\S+|\$\$.*?\$\$", re.DOTALL)
_KANA = re.compile(r"[ぁ-ゖァ-ヺーｦ-ﾟ]")
_KANJI = re.compile(r"[一-鿿々]")
_LATIN_WORD = re.compile(r"[A-Za-z]{2,}")
_OTHER_LETTER = re.compile(r"[\u0400-\u0e7f\uac00-\ud7af]")
_CODE_LINE = re.compile(
    r"^(?: {4}|\t|[ ]*(?:def|class|import|from|return|for|if|while|#include|SELECT|FROM|WHERE|//|\")[ \w]).*$"
    r"|^.*[;{}][ ]*$|^[ ]*[\w.\[\]]+(?:[ ]*[-+]?=[ ]|\().*$",
    re.MULTILINE,
)
# Prose has some of these; a list of names or identifiers has none.
_GRAMMAR_WORDS = frozenset(
    {"the", "is", "are", "was", "of", "and", "to", "it", "you", "that", "in", "can", "with", "what", "how"}
)
_NAMES_A_LANGUAGE = re.compile(
    r"translat|\b(?:in|into|to) (?:English|Japanese|Chinese|Korean|Russian|French|Spanish|German)\b"
    r"|翻訳|訳して|[英和]訳|(?:英|中国|韓国|フランス|ドイツ|スペイン|ロシア)語[でにの]|英文[でにをの]",
    re.IGNORECASE,
)


def is_japanese(text: str) -> bool:
    prose = _NOT_PROSE.sub(" ", text)
    kana = len(_KANA.findall(prose))
    return kana > 0 and kana + len(_KANJI.findall(prose)) > len(_LATIN_WORD.findall(prose))


def _script(text: str) -> str | None:
    """Names the script of a text's prose.

    Gives None if there is too little to tell, as in code, data or a bare result.
    """
    prose = _CODE_LINE.sub("", _NOT_PROSE.sub(" ", text))
    kana, kanji, words = len(_KANA.findall(prose)), len(_KANJI.findall(prose)), _LATIN_WORD.findall(prose)
    others = len(_OTHER_LETTER.findall(prose))
    if others >= 10 and others > kana + kanji + 3 * len(words):
        return "other"
    if kana + kanji > len(words) and (kana >= 3 or kanji >= 20):
        return "japanese" if 20 * kana > kanji else "chinese"
    if len(words) >= 4 and len(words) > 2 * (kana + kanji) and _GRAMMAR_WORDS.intersection(map(str.lower, words)):
        return "latin"
    return None


def in_wrong_language(answer: str, question: str, first_turn: str = "") -> bool:
    """Whether an answer is in another script than its question.

    It never is when the conversation names a language or asks for a translation.
    """
    if _NAMES_A_LANGUAGE.search(f"{first_turn}\n{question}"):
        return False
    # Japanese instructions over a long English passage are still a Japanese question.
    scripts = {_script(question), _script(question.partition("\n")[0])} - {None} or {_script(first_turn)} - {None}
    if not scripts and question.isascii() and len(_LATIN_WORD.findall(question)) >= 2:
        scripts = {"latin"}
    written = _script(answer)
    return bool(scripts) and written is not None and written not in scripts


def main_language(texts: Iterable[str]) -> Language:
    """Gives "ja" if most of the texts are Japanese, and otherwise "en"."""
    japanese = [is_japanese(text) for text in texts]
    return "ja" if 2 * sum(japanese) > len(japanese) else "en"


def text_length(text: str) -> int:
    """Counts the characters other than white space. A kana or kanji counts as two, as it says about twice as much."""
    wide = 0 if text.isascii() else len(_KANA.findall(text)) + len(_KANJI.findall(text))
    return len("".join(text.split())) + wide
