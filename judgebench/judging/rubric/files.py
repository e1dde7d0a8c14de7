"""Defines a rubric, and reads one from a YAML file, a text file or a table."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import Field, PlainValidator, ValidationError, field_validator

from judgebench.data.judgments.mark_rows import mark
from judgebench.data.tables.reading import FileSettings, read_rows, read_text
from judgebench.data.tables.rows import BULLET, Row, column_name
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.judging.rubric.checks import Check
from judgebench.judging.rubric.criterion import Criterion
from judgebench.messages import note, some_of, worded
from judgebench.settings import Language, Settings

SHIPPED = Path(__file__).parent / "shipped"
MAX_CRITERIA = 100
_MAX_CHARACTERS = 100_000
_HEADING_OR_NOTE = re.compile(r"【[^】]*】|※.*")
_NAMED = re.compile(r"([^:：]{1,40}?)(?::\s|：)\s*(.+)")


def _criterion_or_check(entry: object) -> Criterion:
    return (Check if isinstance(entry, dict) and "check" in entry else Criterion).model_validate(entry)


class Rubric(Settings):
    name: str = ""
    # What is being judged, in a sentence or two for the judge.
    description: str = ""
    # The columns of the user's file that the judge sees. None means all of them.
    context: tuple[str, ...] | None = None
    # Further ones that it sees where the file has them.
    context_if_given: tuple[str, ...] = ()
    # An answer is not judged where one of these is blank.
    needs: tuple[str, ...] = ()
    # What a column of expected results is: points to mark, or only a reference to show.
    expected: Literal["points", "reference"] = "points"
    criteria: tuple[Annotated[Criterion, PlainValidator(_criterion_or_check)], ...] = Field(
        min_length=1, max_length=MAX_CRITERIA
    )

    @field_validator("context", "context_if_given", "needs", mode="before")
    @classmethod
    def _one_column_needs_no_brackets(cls, context: object) -> object:
        return [context] if isinstance(context, str) else context

    @property
    def shown_columns(self) -> tuple[str, ...] | None:
        return None if self.context is None else self.context + self.context_if_given


class _TextLoader(yaml.BaseLoader):
    """Reads every value as text, so that `no` and `1.10` stay as typed, and refuses what would lose a criterion."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem=worded("yaml_key_repeated"), problem_mark=node.start_mark)
        return mapping


def rubric_file_hash(source: str | None) -> str | None:
    """Hashes a user's rubric file, so that a later run can tell whether it has changed. None if it is no file."""
    path = Path(source or "").expanduser()
    return content_hash(path.read_bytes().hex()) if path.is_file() else None


def load_rubric(source: str, language: Language, encoding: str = "utf-8") -> Rubric:
    """Loads a rubric from a file, or by the name of a shipped one."""
    shipped = {
        path.name.partition(".")[0]: path
        for code in ("en", language)
        for path in sorted(SHIPPED.glob(f"*.{code}.yaml"))
    }
    path = Path(source).expanduser()
    if not path.is_file() and not path.suffix:
        if source not in shipped:
            raise InputError(worded("no_such_rubric", source=source, shipped=some_of(shipped)))
        path = shipped[source]
    try:
        rubric = Rubric.model_validate(_document(path, encoding))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise InputError(worded("yaml_broken", path=path, line=line, problem=error.problem)) from None
    except (yaml.YAMLError, RecursionError):
        raise InputError(worded("yaml_unreadable", path=path)) from None
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(worded("numbered", part=part + 1) if isinstance(part, int) else part for part in first["loc"])
        raise InputError(f"{path}: {place}: {first['msg']}.") from None
    if repeated := [name for name, count in Counter(c.name for c in rubric.criteria).items() if count > 1]:
        raise InputError(worded("criteria_of_one_name", path=path, repeated=some_of(repeated)))
    return rubric


def _document(path: Path, encoding: str) -> dict[str, Any]:
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        return {"criteria": criteria_in_table(path, encoding)}
    try:
        # `encoding` may be meant for the sheet of cases alone.
        text, encoding = read_text(path), "utf-8"
    except InputError:
        text = read_text(path, encoding)
    if len(text) > _MAX_CHARACTERS:
        raise InputError(worded("rubric_too_long", path=path, max_characters=_MAX_CHARACTERS))
    if suffix in (".csv", ".tsv") and any(column_name(cell) in HEADERS for cell in re.split(r'[,;\t\n"]', text)):
        return {"criteria": criteria_in_table(path, encoding)}
    return _from_yaml(text) if suffix in (".yaml", ".yml", ".json") else _from_text(path, text)


def _from_text(path: Path, text: str) -> dict[str, Any]:
    lines = [BULLET.sub("", line.strip()) for line in text.split("\n")]
    if skipped := [line for line in lines if _HEADING_OR_NOTE.fullmatch(line)]:
        note("rubric_lines_skipped", path=path, names=some_of(skipped))
    return {"criteria": [_criterion(line) for line in lines if line and line[0] != "#" and line not in skipped]}


def _from_yaml(text: str) -> dict[str, Any]:
    document = yaml.load(text, _TextLoader)
    if "schema" in text:
        document = _with_typed_schemas(document, yaml.safe_load(text))
    rubric = document if isinstance(document, dict) and "criteria" in document else {"criteria": document or []}
    entries = rubric["criteria"]
    if isinstance(entries, dict):
        entries = [{name: details} for name, details in entries.items()]
    return rubric | {"criteria": [_criterion(entry) for entry in entries] if isinstance(entries, list) else entries}


def _with_typed_schemas(as_text: Any, typed: Any) -> Any:
    """Puts the typed reading of each `schema` into the document, since a JSON schema needs its numbers and booleans."""
    if isinstance(as_text, list):
        return [*map(_with_typed_schemas, as_text, typed)]
    if not isinstance(as_text, dict) or len(as_text) != len(typed):
        return as_text
    pairs = zip(as_text.items(), typed.values(), strict=True)
    return {
        key: other if key == "schema" else _with_typed_schemas(text_value, other) for (key, text_value), other in pairs
    }


def _criterion(entry: Any) -> Any:
    if isinstance(entry, str):
        named = _NAMED.fullmatch(entry.strip())
        return {"name": named[1].strip(), "description": named[2]} if named else {"name": entry.strip()}
    if isinstance(entry, dict) and len(entry) == 1 and "name" not in entry:
        ((name, details),) = entry.items()
        return {"name": name} | (details if isinstance(details, dict) else {"description": details})
    return entry


_NAME = ("name", "criterion", "criteria", "観点", "評価観点", "共通観点", "評価項目", "項目", "名前")
_DESCRIPTION = ("description", "基準", "評価基準", "判定基準", "説明", "内容")
_MUST_PASS = ("must_pass", "必須")
_OTHERS: dict[str, tuple[str, ...]] = {
    "weight": ("weight", "重み"),
    "scale": ("scale", "尺度"),
    "pass_at": ("pass_at", "合格点"),
}
_OTHERS |= {name: (name,) for name in ("check", "value", "column", "exact", "scope", "match", "only")}
HEADERS = (*_NAME, *_DESCRIPTION)


def criteria_in_table(path: Path, encoding: str) -> list[Any]:
    """Reads a criterion from each row of a spreadsheet or CSV file."""
    rows = read_rows(path, FileSettings(encoding=encoding), HEADERS)
    first = rows[0]
    if not first.column(*HEADERS):
        raise InputError(worded("rubric_needs_header", path=path))
    used = {first.column(*names) for names in (_NAME, _DESCRIPTION, _MUST_PASS, *_OTHERS.values())}
    if unused := [header for name, header in first.headers.items() if name not in used]:
        note("rubric_columns_unused", path=path, names=some_of(unused))
    return [_criterion_in_row(row) for row in rows if row.text(*_NAME) or row.text(*_DESCRIPTION)]


def _criterion_in_row(row: Row) -> dict[str, Any]:
    name, description = row.text(*_NAME), row.text(*_DESCRIPTION)
    entry: dict[str, Any] = {"name": name or description, "description": (name and description) or ""}
    if text := row.text(*_MUST_PASS):
        marked = mark(row, row.column(*_MUST_PASS) or "") if text != "必須" else None
        entry["must_pass"] = marked is None or bool(marked.passed or marked.score)
    return entry | {key: text for key, names in _OTHERS.items() if (text := row.text(*names))}
