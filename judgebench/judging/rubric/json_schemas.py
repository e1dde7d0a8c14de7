"""Checks whether an answer is JSON that fits a schema."""

import json
from collections.abc import Iterator
from typing import Any

import regex

from judgebench.errors import InputError
from judgebench.messages import worded

# The longest that a pattern may take on one answer.
REGEX_SECONDS = 2.0


def schema_validator(schema: Any) -> Any:
    import jsonschema
    from referencing import Registry

    kind = jsonschema.validators.validator_for(schema)
    try:
        kind.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise ValueError(worded("not_a_schema", message=error.message)) from None
    # An empty registry, so that a $ref is never fetched.
    timed = jsonschema.validators.extend(kind, {"pattern": _timed_pattern})
    return timed(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)


def _timed_pattern(validator: Any, pattern: str, instance: Any, schema: Any) -> Iterator[Exception]:
    from jsonschema import ValidationError

    if isinstance(instance, str) and not regex.search(pattern, instance, timeout=REGEX_SECONDS):
        yield ValidationError(worded("pattern_unmatched", text=instance, pattern=pattern))


def _formats(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict) and isinstance(schema.get("format"), str):
        yield schema["format"]
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from _formats(part)


def unknown_formats(schema: Any) -> set[str]:
    """Gives the formats that the schema names and no installed library can check."""
    return set(_formats(schema)) - set(schema_validator(schema).format_checker.checkers)


def _unfenced(text: str) -> str:
    """Gives what is inside a Markdown fence of JSON, if the text is one closed fence and nothing else."""
    from markdown_it import MarkdownIt

    match MarkdownIt().parse(text) if text.startswith(("```", "~~~")) else None:
        case [fence] if fence.info.strip().lower() in ("", "json") and text.endswith(fence.markup):
            return str(fence.content)
    return text


def json_problem(text: str, schema: Any) -> str:
    """Says why the text is not JSON that fits the schema, or gives "" if it is."""
    from referencing.exceptions import Unresolvable

    def refuse(constant: str) -> None:
        raise ValueError(worded("constant_not_json", constant=constant))

    try:
        document = json.loads(_unfenced(text.strip()), parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        return str(error)
    try:
        return next((f"{e.json_path}: {e.message[:200]}" for e in schema_validator(schema).iter_errors(document)), "")
    except Unresolvable as error:
        raise InputError(worded("schema_refers_outside", ref=error.ref)) from None
