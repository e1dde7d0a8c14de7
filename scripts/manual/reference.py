"""Writes the manual's generated pages: python -m scripts.manual.reference"""

import dataclasses
import inspect
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from judgebench import api, errors
from judgebench.analysis.figures import built_in_figures
from judgebench.api.training import JudgeCallback
from judgebench.benchmarks.base import as_benchmark
from judgebench.config import presets
from judgebench.config.composing import compose
from judgebench.models.backends.app import AppSettings
from judgebench.models.backends.http import HttpSettings
from judgebench.models.backends.ollama import OllamaSettings
from judgebench.models.backends.python import PythonSettings
from judgebench.pipeline.settings import EarlyStop, RunSettings
from judgebench.pipeline.task import task_class

HERE = Path(__file__).parent
PAGES = HERE.parents[1] / "docs" / "reference"
_NOTICE = "<!-- Written by scripts/manual/reference.py. Change the code or the files beside that script. -->\n"
_GROUPS = ("generation", "judge", "gate", "early_stop", "label_sheet", "preferences", "sft", "user", "ray")
# For each back end's heading, its class and the class whose keys it adds to.
_BACK_ENDS: dict[str, tuple[type[BaseModel], type[BaseModel]]] = {
    "Every model": (api.ModelSettings, BaseModel),
    "A model in this process": (api.HfSettings, api.ModelSettings),
    "A reward model": (api.RewardSettings, api.HfSettings),
    "A model behind an API": (api.OpenAISettings, api.ModelSettings),
    "Ollama": (OllamaSettings, api.OpenAISettings),
    "Your app": (AppSettings, api.ModelSettings),
    "Your app as a function": (PythonSettings, AppSettings),
    "Your app behind a URL": (HttpSettings, AppSettings),
}


def check_described(names: Iterable[str], sections: Iterable[Mapping[str, str]]) -> None:
    """Raises unless the sections describe each of these names once, and no other."""
    described = Counter(name for section in sections for entry in section for name in entry.split(", "))
    expected = Counter(list(names))
    if odd := (described - expected) + (expected - described):
        raise ValueError(f"these are not in the code, or are not described exactly once: {sorted(odd)}")


def bullet_list(meanings: Mapping[str, str], defaults: Mapping[str, str]) -> str:
    """Gives a bullet for each entry, with its names, their defaults and its meaning."""
    lines = []
    for entry, meaning in meanings.items():
        names = [f"`{name}={defaults[name]}`" if defaults.get(name) else f"`{name}`" for name in entry.split(", ")]
        lines.append(f"- {', '.join(names)}: {meaning}\n")
    return "".join(lines)


def default_of(field: FieldInfo) -> str:
    """Gives a key's default as it would be typed, or an empty text if it has none to show."""
    value = field.default
    if field.is_required() or field.default_factory or isinstance(value, BaseModel) or value in (None, "", ()):
        return ""
    return str(value) if isinstance(value, str | Path) else json.dumps(value, separators=(",", ":")).replace('"', "")


def run_defaults() -> dict[str, str]:
    """Gives every key of a run by its full name, with its default. A model's own keys are not among them."""
    fields = RunSettings.model_fields
    not_typed = {*_GROUPS, "options", "invocation"} - {"generation", "judge", "early_stop"}
    defaults = {key: default_of(field) for key, field in fields.items() if key not in not_typed}
    for entry in yaml.safe_load((presets.BUILTIN / "config.yaml").read_bytes())["defaults"]:
        for group, preset in entry.items() if isinstance(entry, dict) else ():
            if preset and (key := group.rpartition("@")[2]) in defaults:
                defaults[key] = preset
    groups = {name: EarlyStop if name == "early_stop" else fields[name].annotation for name in _GROUPS}
    groups |= {name: task_class(name).Options for name in presets.preset_names("task")}
    for name, kind in groups.items():
        defaults |= {f"{name}.{key}": default_of(field) for key, field in kind.model_fields.items()}
    return defaults


def keys() -> Iterator[str]:
    meanings, defaults = yaml.safe_load((HERE / "keys.yaml").read_bytes()), run_defaults()
    check_described(defaults, meanings["jobs"].values())
    yield "# Keys\n\n```sh\njudgebench model=vicuna judge=pairwise judge_model.concurrency=32 limit=20\n```\n"
    yield "The keys are grouped by job. A value after `=` is the default, where no preset sets another.\n"
    for heading, section in meanings["jobs"].items():
        yield f"## {heading}\n"
        yield bullet_list(section, defaults)
    for heading, (kind, base) in _BACK_ENDS.items():
        section = meanings["back ends"][heading]
        added = {key: default_of(field) for key, field in kind.model_fields.items() if key not in base.model_fields}
        check_described(added, [section])
        yield f"## {heading}\n"
        if base is BaseModel:
            yield "These keys, and all below, go under `model`, `baseline`, `judge_model` or `user_model`.\n"
        yield bullet_list(section, added)


def figures() -> Iterator[str]:
    names = {figure.name for figure in built_in_figures()}
    for path in (presets.BUILTIN / "benchmark").glob("*.yaml"):
        values = compose([f"benchmark={path.stem}"]).values("benchmark")["benchmark"]
        names |= {figure.name for figure in as_benchmark(values).figures}
    sections = yaml.safe_load((HERE / "figures.yaml").read_bytes())
    check_described(names, sections.values())
    yield "# Figures\n"
    yield (
        "Every figure is an estimate in `summary.json`. It has a `name`, what it is broken down `by`, a `value`,\n"
        "the `low` and `high` end of its 95% [interval](../methods/statistics.md#intervals), and the counts `n`\n"
        "(rows used), `questions` and `failed`. Rates are fractions.\n"
        "[Which figure should I quote?](../recipes/index.md#which-figure-should-i-quote)\n"
    )
    for heading, section in sections.items():
        yield f"## {heading}\n"
        yield bullet_list(section, defaults={})


def signature_of(name: str, thing: Any) -> str:
    """Gives a signature without the modules of its types. A long one has a parameter on each line."""
    signature = inspect.signature(thing)
    parameters = [each for each in signature.parameters.values() if each.name != "self"]
    lines = [str(each).replace("<factory>", "...") for each in parameters]
    if first := next((n for n, each in enumerate(parameters) if each.kind is each.KEYWORD_ONLY), None):
        lines[first:first] = [] if lines[first - 1].startswith("*") else ["*"]
    inside = ", ".join(lines) if len("".join(lines)) < 70 else "".join(f"\n    {line}," for line in lines) + "\n"
    inside = re.sub(r"(?:typing\.)?Annotated\[str, AfterValidator\(.*?\)\]", "str", inside)
    inside = re.sub(r"\b(?:judgebench|collections|pathlib|typing)(?:\.[a-z_]+)*\.", "", inside)
    return f"{name}({inside})"


def members_of(kind: type) -> dict[str, str]:
    """Gives a class's public properties and methods, each with its docstring on one line."""
    members = {}
    for name, member in vars(kind).items():
        if name.startswith(("_", "on_")) or name == "running":
            continue
        meaning = " ".join((member.__doc__ or "").split())
        if isinstance(member, property):
            members[f".{name}"] = meaning
        elif inspect.isfunction(member):
            parameters = list(inspect.signature(member).parameters.values())[1:]
            call = ", ".join(str(parameter.replace(annotation=parameter.empty)) for parameter in parameters)
            members[f".{name}({call})"] = meaning
    return members


def python_api() -> Iterator[str]:
    yield "# Python API\n"
    yield "These names are in `judgebench.api`, except as stated. [From Python](python.md) has examples.\n"
    settings = [name for name in api.__all__ if name.endswith("Settings")]
    records = ["Answer", "Estimate", "Judgment"]
    names = sorted((name for name in api.__all__ if name not in settings + records), key=lambda name: name[0].isupper())
    for name, thing in ({name: getattr(api, name) for name in names} | {"JudgeCallback": JudgeCallback}).items():
        yield f"## {name}\n"
        if thing is JudgeCallback:
            yield "It is in `judgebench.api.training`.\n"
        if thing is not api.Results:
            yield f"```python\n{signature_of(name, thing)}\n```\n"
        yield f"{inspect.cleandoc(thing.__doc__)}\n"
        if inspect.isclass(thing) and (members := members_of(thing)):
            yield "".join(f"- `{member}`: {meaning}\n" for member, meaning in members.items())
    yield "## Settings and records\n"
    yield f"{in_code(settings)} take the [keys](keys.md) of the same names. The records have these fields.\n"
    fields = {name: in_code(field.name for field in dataclasses.fields(getattr(api, name))) for name in records}
    yield bullet_list(fields, defaults={})
    yield "## Errors\n"
    yield "These are in `judgebench.errors`, and derive from `JudgebenchError`.\n"
    kinds = [errors.GateFailedError, errors.InputError, errors.CallsFailedError]
    yield "".join(f"- `{kind.__name__}` (exit code {kind.exit_code}): {kind.__doc__}\n" for kind in kinds)


def in_code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def pages() -> dict[Path, str]:
    parts = {"keys": keys(), "figures": figures(), "api": python_api()}
    return {PAGES / f"{name}.md": "\n".join([*blocks, _NOTICE]) for name, blocks in parts.items()}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
