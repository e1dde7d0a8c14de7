"""The site's HTML, in each language."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from judgebench import report
from judgebench.messages import languages, section
from judgebench.records import Estimate
from judgebench.report.numbers import number, span
from judgebench.settings import Language

_HERE = Path(__file__).parent
# The report's style sheet too, so that the two look alike.
STATIC = {
    path.name: path for path in (*(_HERE / "static").iterdir(), Path(report.__file__).parent / "html/static/page.css")
}
_TEMPLATES = Environment(loader=FileSystemLoader(_HERE / "templates"), autoescape=True, undefined=StrictUndefined)
# A run's names and notes may hold the server that set two models apart.
_ADDRESS = re.compile(r"\w+://[^\s,)<~]*|(?:localhost|(?:[\w-]+\.)+[\w-]+):\d{2,5}(?!\w)[^\s,)<~]*")


def without_addresses(html: str) -> str:
    return _ADDRESS.sub("…", html)


def preferred_language(accepted: str) -> Language | None:
    """From Accept-Language, which browsers list in order of preference."""
    codes = (re.split(r"[-;]", entry.strip().lower())[0] for entry in accepted.split(","))
    return next((code for code in codes if code in languages()), None)


def _axis(estimates: Iterable[Estimate | None]) -> Callable[[float], str]:
    """Places a value across a plot that holds all of these intervals."""
    ends = [end for e in estimates if e for end in (e.low, e.value, e.high) if end is not None]
    low, high = min(ends, default=0.0), max(ends, default=0.0)
    return lambda value: f"{5 + 90 * (value - low) / (high - low) if high > low else 50:.1f}%"


def render(template: str, language: Language, **values: object) -> str:
    shared = {"language": language, "words": section(language, "arena"), "number": number, "span": span, "axis": _axis}
    others = [(each, section(each, "arena")["language_name"]) for each in languages() if each != language]
    return _TEMPLATES.get_template(template).render(shared | values, other_languages=others)
