"""Fills the page's templates, so that users' and models' text stays text in HTML and JSON."""

import json
import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from judgebench.messages import Phrases
from judgebench.report.numbers import number, span
from judgebench.settings import Language

_HERE = Path(__file__).parent
# XML refuses these even when escaped, and UTF-8 cannot hold a lone surrogate.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def _writable(value: object) -> object:
    return _UNWRITABLE.sub("�", value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment(language: Language) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        finalize=_writable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(say=Phrases(language, "page"), number=number, span=span)
    return environment


def fill(template: str, language: Language, /, **values: object) -> Markup:
    return Markup(_environment(language).get_template(template).render(values))


def static(*names: str) -> Markup:
    return Markup("\n".join((_HERE / "static" / name).read_text(encoding="utf-8") for name in names))


def script_json(data: object) -> Markup:
    """Writes JSON for a script element. It has no `<`, so no text can end the element or open a comment."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return Markup(text.encode(errors="replace").decode())
