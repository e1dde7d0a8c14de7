"""Reports a training: its findings, its table, its preset and its model card."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from judgebench.analysis.baselines import LONGER_ANSWER
from judgebench.analysis.figures import AGREEMENT_GAP, HELD_OUT_AGREEMENT
from judgebench.analysis.multiplicity import is_above
from judgebench.messages import Phrases
from judgebench.models.backends.reward import RewardSettings
from judgebench.report.exports.ci import markdown
from judgebench.report.numbers import figure, marked_figure
from judgebench.report.result import Measured, Section, Table
from judgebench.tasks.train.settings import TrainSettings

NAME, MODEL_FOLDER = "trained_judge", "model"
FOREIGN, TEACHER, PEOPLE = "foreign", "teacher", "people"


@dataclass(frozen=True)
class Training:
    options: TrainSettings
    model: RewardSettings
    teacher: str
    pairs: int
    questions: int


def training_section(result: Measured, training: Training) -> Section:
    say, options = Phrases(result.language), training.options
    sets = ["", *[FOREIGN] * bool(options.foreign)]
    leads = [gap for name in sets for gap in result.find(AGREEMENT_GAP, variant=_variant(name, LONGER_ANSWER))]
    recommended = len(leads) == len(sets) and all(map(is_above, leads))
    lead = [
        say("train_recommended" if recommended else "train_not_recommended"),
        *(sentence for name in sets for sentence in _findings(result, name, say)),
        *[say("train_no_foreign_set")] * (not options.foreign),
    ]
    counts = {"pairs": training.pairs, "questions": training.questions, "teacher": say.rater(training.teacher)}
    about = say("train_about", base=options.base, epochs=f"{options.epochs:g}", tokens=options.max_tokens, **counts)
    section = Section(lead=lead, tables=[_table(result, name, about, say) for name in sets])
    preset = training.model.model_dump(mode="json", include={"path", "label", "cut"})
    conf = Path(training.model.path).parent / "conf"
    return replace(
        section,
        files={
            f"conf/model/{NAME}.yaml": yaml.safe_dump({"defaults": ["reward"], **preset}, allow_unicode=True),
            f"{MODEL_FOLDER}/README.md": _card(section, options, say),
        },
        details={"recommended": recommended, "teacher": training.teacher, "training_pairs": training.pairs},
        curves={f"train/{name}": points for name, points in training.model.training_record().curves.items()},
        next_command=f"judgebench --config-dir {shlex.quote(str(conf))} judge_model={NAME}" if recommended else None,
    )


def _variant(test_set: str, rival: str) -> str:
    return "_".join(filter(None, (test_set, rival)))


def _by(test_set: str, rival: str = "") -> dict[str, str]:
    return {"variant": variant} if (variant := _variant(test_set, rival)) else {}


def _findings(result: Measured, test_set: str, say: Phrases) -> Iterator[str]:
    for agreement in result.find(HELD_OUT_AGREEMENT, **_by(test_set)):
        (length,), (gap,) = (
            result.find(f, **_by(test_set, LONGER_ANSWER)) for f in (HELD_OUT_AGREEMENT, AGREEMENT_GAP)
        )
        yield say(
            "train_finding",
            where=say(f"train_on_{test_set or 'held_out'}", questions=agreement.questions),
            voter=say.rater(agreement.by["other"]),
            figure=figure(agreement),
            length=figure(length),
            gap=figure(gap),
        )


def _table(result: Measured, test_set: str, about: str, say: Phrases) -> Table:
    rows = []
    for rival in ("", LONGER_ANSWER, TEACHER, PEOPLE):
        for agreement in result.find(HELD_OUT_AGREEMENT, **_by(test_set, rival)):
            gaps = "".join(map(marked_figure, result.find(AGREEMENT_GAP, **_by(test_set, rival))))
            counts = map(str, (agreement.n, agreement.questions, agreement.failed))
            rows.append([say(f"train_row_{rival or 'judge'}"), marked_figure(agreement), gaps, *counts])
    columns = [say(f"train_column_{name}") for name in ("agreement", "gap", "votes")]
    columns += [say("column_questions"), say("column_failed")]
    notes = [] if test_set else [about, say("train_table_note")]
    return Table(say(f"train_table_{test_set or 'held_out'}"), ["", *columns], rows, notes)


def _card(section: Section, options: TrainSettings, say: Phrases) -> str:
    metadata = {"library_name": "transformers", "pipeline_tag": "text-classification", "tags": ["reward-model"]}
    if not Path(str(options.base)).expanduser().is_dir():
        metadata["base_model"] = str(options.base)
    return f"---\n{yaml.safe_dump(metadata)}---\n\n{markdown(section)}\n{say('train_card_use')}\n"
