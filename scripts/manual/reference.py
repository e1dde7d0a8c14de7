"""Writes the manual's generated pages: python -m scripts.manual.reference"""

import dataclasses
import inspect
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from judgebench import api, errors
from judgebench.analysis.figures import Figure, built_in_figures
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
# Each back end's heading, its class, and the class whose keys it adds to.
_BACK_ENDS: dict[str, tuple[str, type[BaseModel], type[BaseModel]]] = {
    "every model": ("Every model", api.ModelSettings, BaseModel),
    "hf": ("A model in this process", api.HfSettings, api.ModelSettings),
    "reward": ("A reward model", api.RewardSettings, api.HfSettings),
    "openai": ("A model behind an API", api.OpenAISettings, api.ModelSettings),
    "ollama": ("Ollama", OllamaSettings, api.OpenAISettings),
    "apps": ("Your app", AppSettings, api.ModelSettings),
    "python": ("Your app as a function", PythonSettings, AppSettings),
    "http": ("Your app behind a URL", HttpSettings, AppSettings),
}


def table(columns: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    columns = list(columns)
    lines = [columns, ["---"] * len(columns), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def described(names: Iterable[str], meanings: Mapping[str, str]) -> None:
    if odd := set(names) ^ set(meanings):
        raise ValueError(f"either the code or the meanings lack {sorted(odd)}")


def default_of(field: FieldInfo) -> str:
    value = field.default
    if field.is_required() or field.default_factory or isinstance(value, BaseModel) or value in (None, "", ()):
        return ""
    return f"`{value if isinstance(value, str | Path) else json.dumps(value).replace(chr(34), '')}`"


def key_table(fields: Mapping[str, FieldInfo], meanings: Mapping[str, str], prefix: str, **defaults: str) -> str:
    described(fields, meanings)
    rows = ([f"`{prefix}{key}`", defaults.get(key) or default_of(fields[key]), text] for key, text in meanings.items())
    return table(["key", "default", "meaning"], rows)


def keys() -> Iterator[str]:
    meanings, fields = yaml.safe_load((HERE / "keys.yaml").read_bytes()), RunSettings.model_fields
    yield "# Keys\n\n```sh\njudgebench model=vicuna judge=pairwise judge_model.concurrency=32 limit=20\n```\n"
    yield "A key that does not exist is an error. The defaults below hold where no preset sets another.\n"
    chosen = yaml.safe_load((presets.BUILTIN / "config.yaml").read_bytes())["defaults"]
    pairs = (pair for entry in chosen if isinstance(entry, dict) for pair in entry.items())
    defaults = {group.rpartition("@")[2]: f"`{name}`" for group, name in pairs if name}
    own = {*_GROUPS, "options", "invocation"} - {"generation", "judge", "early_stop"}
    yield "## A run\n"
    yield key_table({key: field for key, field in fields.items() if key not in own}, meanings["run"], "", **defaults)
    groups = {name: EarlyStop if name == "early_stop" else fields[name].annotation for name in _GROUPS}
    groups |= {name: task_class(name).Options for name in presets.preset_names("task")}
    for name, kind in groups.items():
        if kind.model_fields:
            yield f"## {name}\n"
            yield key_table(kind.model_fields, meanings[name], f"{name}.")
    for name, (heading, kind, base) in _BACK_ENDS.items():
        yield f"## {heading}\n"
        if base is BaseModel:
            yield "These keys, and all below, go under `model`, `baseline`, `judge_model` or `user_model`.\n"
        added = {key: field for key, field in kind.model_fields.items() if key not in base.model_fields}
        yield key_table(added, meanings[name], ".")


def opening_comment(path: Path) -> str:
    lines = takewhile(lambda line: line.startswith("#"), path.read_text("utf-8").splitlines())
    text = " ".join(
        line.removeprefix("# ") for line in lines if not re.match(r"# (@package|judgebench |These are)", line)
    )
    if not text:
        raise ValueError(f"{path} does not open with a comment that says what it is")
    return re.sub(r"(?<=: )(\w+=\S+(?: [\w.]+=\S+)+)", r"`\1`.", text)


def preset_pages() -> Iterator[str]:
    yield "# Presets\n\n```sh\njudgebench benchmark=starter model=smollm2-360m generation=greedy judge=pairwise\n```\n"
    yield "A preset sets a group of [keys](keys.md). Your own go in `./conf/GROUP/NAME.yaml`.\n"
    for group in ("model", "benchmark", "judge", "generation", "early_stop", "experiment"):
        rows = []
        for path in sorted((presets.BUILTIN / group).glob("*.yaml")):
            values = yaml.safe_load(path.read_bytes()) if group == "model" else {}
            weights = values.get("path") or values.get("name")
            rows.append(
                [
                    f"`{path.stem}`",
                    opening_comment(path) + (f" It is `{weights}`." if weights not in (None, path.stem) else ""),
                ]
            )
        yield f"## {group}\n"
        yield table(["preset", "what it is"], rows)


def range_of(figure: Figure) -> str:
    return "{:g} to {:g}".format(*figure.scale) if figure.scale and figure.has_ends else ""


def figures() -> Iterator[str]:
    known = {figure.name: figure for figure in built_in_figures()}
    for path in (presets.BUILTIN / "benchmark").glob("*.yaml"):
        values = compose([f"benchmark={path.stem}"]).values("benchmark")["benchmark"]
        known |= {figure.name: figure for figure in as_benchmark(values).figures}
    sections = yaml.safe_load((HERE / "figures.yaml").read_bytes())
    described(known, {name: text for section in sections.values() for name, text in section.items()})
    yield "# Figures\n"
    yield (
        "Every figure is an estimate in `summary.json`. It has a `name`, what it is broken down `by`, a `value`,\n"
        "the `low` and `high` end of its 95% [interval](../methods/statistics.md#intervals), and the counts `n`\n"
        "(rows used), `questions` and `failed`. Rates are fractions.\n"
        "[Which figure should I quote?](../recipes/index.md#which-figure-should-i-quote)\n"
    )
    for heading, section in sections.items():
        yield f"## {heading}\n"
        rows = (
            [f"`{name}`", range_of(known[name]), known[name].direction or "", text] for name, text in section.items()
        )
        yield table(["name", "range", "better", "meaning"], rows)


def signature_of(name: str, thing: Any) -> str:
    """One parameter to a line, without the modules of its types."""
    signature = inspect.signature(thing)
    parameters = [each for each in signature.parameters.values() if each.name != "self"]
    lines = [str(each).replace("<factory>", "...") for each in parameters]
    if first := next((n for n, each in enumerate(parameters) if each.kind is each.KEYWORD_ONLY), None):
        lines[first:first] = [] if lines[first - 1].startswith("*") else ["*"]
    inside = ", ".join(lines) if len("".join(lines)) < 70 else "".join(f"\n    {line}," for line in lines) + "\n"
    inside = re.sub(r"(?:typing\.)?Annotated\[str, AfterValidator\(.*?\)\]", "str", inside)
    inside = re.sub(r"\b(?:judgebench|collections|pathlib|typing)(?:\.[a-z_]+)*\.", "", inside)
    return f"{name}({inside})"


def members_of(kind: type) -> Iterator[list[str]]:
    for name, member in vars(kind).items():
        if not name.startswith("_") and not name.startswith("on_") and name != "running":
            if isinstance(member, property):
                yield [f"`.{name}`", " ".join((member.__doc__ or "").split())]
            elif inspect.isfunction(member):
                names = [each for each in inspect.signature(member).parameters.values() if each.name != "self"]
                call = ", ".join(str(each.replace(annotation=each.empty)) for each in names)
                yield [f"`.{name}({call})`", " ".join((member.__doc__ or "").split())]


def python_api() -> Iterator[str]:
    yield "# Python API\n"
    yield "These names are in `judgebench.api`, except as stated. [From Python](python.md) has examples.\n"
    things = {name: getattr(api, name) for name in sorted(api.__all__, key=lambda name: name[0].isupper())}
    for name, thing in (things | {"JudgeCallback": JudgeCallback}).items():
        yield f"## {name}\n"
        if thing is JudgeCallback:
            yield "It is in `judgebench.api.training`.\n"
        if inspect.isclass(thing) and issubclass(thing, BaseModel) and name.endswith("Settings"):
            yield "Its arguments are the [keys](keys.md) of the same names.\n"
            continue
        if name in ("Answer", "Estimate", "Judgment"):
            fields = [field.name for field in dataclasses.fields(thing)]
            yield f"A record with the fields {', '.join(f'`{field}`' for field in fields)}.\n"
            continue
        if thing is not api.Results:
            yield f"```python\n{signature_of(name, thing)}\n```\n"
        yield f"{inspect.cleandoc(thing.__doc__)}\n"
        if inspect.isclass(thing) and (members := list(members_of(thing))):
            yield table(["member", "meaning"], members)
    yield "## Errors\n"
    yield "These are in `judgebench.errors`, and derive from `JudgebenchError`.\n"
    kinds = [errors.GateFailedError, errors.InputError, errors.CallsFailedError]
    yield table(["error", "exit code", "meaning"], ([f"`{k.__name__}`", str(k.exit_code), k.__doc__] for k in kinds))


def pages() -> dict[Path, str]:
    parts = {"keys": keys(), "presets": preset_pages(), "figures": figures(), "api": python_api()}
    return {PAGES / f"{name}.md": "\n".join([*own, _NOTICE]) for name, own in parts.items()}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
