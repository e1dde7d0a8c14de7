"""Which fields of a rubric, an example and a case go into stored hashes.

Caches and run folders hold these hashes, so a name or a list here never changes.
"""

from judgebench.identity import RecordText, content_hash, plain_json, record_text
from judgebench.judging.cases import Case
from judgebench.judging.prompts.examples import OwnExample
from judgebench.judging.rubric.checks import Check
from judgebench.judging.rubric.criterion import Criterion
from judgebench.judging.rubric.files import Rubric

_CRITERION = ("name", "description", "weight", "must_pass", "scale", "pass_at")
_CHECK = (*_CRITERION, "check", "value", "column", "json_schema")
_EXAMPLE = ("format_version", "question", "answers", "reference", "fields", "winner", "score", "passed", "marks")
_QUESTION = ("id", "turns", "unasked", "category", "references", "required_temperature", "fields")
_ANSWER = (
    *("model", "question_id", "turn", "question", "text", "status", "error", "truncated"),
    *("traits", "prompt_tokens", "completion_tokens", "sent"),
)


def prompts_hash(sources: list[str], variables: dict[str, object], examples: list[OwnExample]) -> str:
    """Hashes a judge's templates, their variables and the user's examples."""
    shown = (" ".join(f"{field}={getattr(example, field)!r}" for field in _EXAMPLE) for example in examples)
    return content_hash([sources, plain_json(variables, _variable_text), *shown])


def case_identity(case: Case) -> str:
    """Writes the text by which a case from a file is hashed: its question and its answers."""
    question = record_text("Question", case.question, _QUESTION)
    sides = tuple(tuple(record_text("Answer", answer, _ANSWER) for answer in side) for side in case.sides)
    return f"Case(question={question}, sides={sides}, criteria=(), checks=())"


def _variable_text(value: object) -> str:
    if not isinstance(value, Rubric):
        # A user's mode may hand its template any object.
        return str(value)
    criteria = tuple(map(_criterion_text, value.criteria))
    context = None if value.shown_columns is None else tuple(value.shown_columns)
    return f"name={value.name!r} description={value.description!r} context={context!r} criteria={criteria}"


def _criterion_text(criterion: Criterion) -> RecordText:
    # A later field counts only where it is set.
    later = list(criterion.model_dump(include={"exact", "scope", "match", "only"}, exclude_defaults=True))
    if isinstance(criterion, Check):
        return record_text("Check", criterion, (*_CHECK, *later))
    return record_text("Criterion", criterion, (*_CRITERION, *later))
