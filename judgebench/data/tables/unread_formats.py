"""Other tools' files that we do not read. Each is refused by name, since some would pass for a table of ours."""

from collections.abc import Collection
from pathlib import Path

from judgebench.errors import InputError

_INSPECT = (
    "an Inspect log. Convert it: inspect log dump LOG | "
    "jq '.eval.model as $m | [.samples[] | {id, messages, model: $m, reference: .target}]' > answers.json"
)
# The fields that tell a format, and what to say of it.
_FORMATS = {
    ("eval", "plan", "samples"): _INSPECT,
    ("epoch", "input", "target", "output", "messages"): _INSPECT,
    ("data", "annotations", "project"): (
        "a Label Studio export. Export it as CSV or JSON-MIN, and name your columns: columns.score=YOUR_RATING "
        "or columns.winner=YOUR_CHOICE."
    ),
    ("evalId", "results"): (
        "promptfoo's results. Convert them: jq '[.results.results[] | "
        "{question: .prompt.raw, answer: .response.output, model: .provider.id}]' FILE > answers.json"
    ),
    ("doc_id", "doc", "resps"): (
        "lm-evaluation-harness's samples. Convert them: jq -c '{id: .doc_id, question: .doc.YOUR_FIELD, "
        "answer: .filtered_resps[0], reference: .target}' FILE > answers.jsonl"
    ),
}


def refuse_unread_format(path: Path, fields: Collection[str]) -> None:
    for telling, advice in _FORMATS.items():
        if all(name in fields for name in telling):
            raise InputError(f"{path}: cannot read {advice}")
    if path.suffix.lower() == ".eval":
        raise InputError(f"{path}: cannot read {_INSPECT}")
