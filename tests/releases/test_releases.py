"""What each release sent and stored still opens, and still repeats with no call."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from judgebench.api import load_run
from tests.harness import read_jsonl
from tests.releases.commands import LABELLED
from tests.releases.presets import model_presets
from tests.releases.stand_in import respond
from tests.releases.written import names_written
from tests.tasks.arena.sites import good_and_poor, running_site


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def named(value):
    return getattr(value, "name", value)


RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/commands.json"))
RUNS = [(release, name) for release in RELEASES for name in read_json(release / "commands.json")]
LABELLED_RUNS = [(release, name) for release, name in RUNS if name in LABELLED]
FIRST = Path(__file__).parent / "5ed3f3d"
# The first release's recording has no list of names, batch or plug-in.
LATER = [release for release in RELEASES if release != FIRST]
SAME_RUN = (
    *("fingerprint", "judge", "mode", "prompts_hash", "questions_hash", "judge_traits", "model_traits", "people"),
    *("gate", "verdict", "chosen", "tied_for_best"),
)
RECORDS = ("summary.json", "config.yaml", "answers.jsonl", "judgments.jsonl", "labels.xlsx")

# These three releases took every interval and test from one bootstrap.
WORKED_OUT_OTHERWISE = ("low", "high", "p_value", "p_adjusted")
# What has been corrected or added since the first release. All else in it must repeat exactly.
FIELDS_ADDED_SINCE_FIRST = dict.fromkeys(("wording", "cost_usd", "certainty", "material"))
# By run, estimate and model: the same labels, through the regression that came with 0748ec4.
VALUES_CORRECTED_SINCE_FIRST = {
    ("single_arena", "calibrated_score", "bee"): 1.1666875,
    ("single_arena", "calibrated_difference", "ant"): 0.3333125,
    ("single_arena", "calibrated_difference", "bee"): -0.3333125,
}
# Their converted tokenizer split some prompts unlike SentencePiece, so old replies must miss.
PRESETS_CORRECTED_SINCE_FIRST = ("vicuna", "vicuna-13b", "xwin", "elyza")


def run_folders(release, name):
    """The folder of a command, and of each job if it is a sweep, relative to the recording."""
    return sorted(path.parent.relative_to(release) for path in (release / "runs" / name).rglob("summary.json"))


def assert_same_summary(release, folder):
    released, now = read_json(release / folder / "summary.json"), read_json(folder / "summary.json")
    for key in released["run"].keys() & SAME_RUN:
        assert now["run"][key] == released["run"][key], key
    assert released["run"].keys() <= now["run"].keys()
    corrected = VALUES_CORRECTED_SINCE_FIRST if release == FIRST else {}
    found = {(e["name"], frozenset(e["by"].items())): e for e in now["estimates"]}
    for old in released["estimates"]:
        new = found[old["name"], frozenset(old["by"].items())]
        old["value"] = corrected.get((folder.name, old["name"], old["by"].get("model")), old["value"])
        # They also ranked a grader's models by rating, where its sentences went by score.
        if old["name"] == "rank" and old["by"]["mode"] != "pairwise":
            continue
        # And a corrected figure's folds went by the questions' ids.
        if old["name"].startswith("calibrated_"):
            assert new["value"] == pytest.approx(old.pop("value"), abs=0.4 if new["low"] is None else 0.05)
        for key in old.keys() - {"by", "standing", *WORKED_OUT_OTHERWISE}:
            assert new[key] == pytest.approx(old[key], abs=1e-6), (old["name"], old["by"], key)
        assert (old.get("standing") or {}).items() <= (new.get("standing") or {}).items()


def assert_same_judgments(release, folder, language_is_japanese):
    added = FIELDS_ADDED_SINCE_FIRST if release == FIRST else {}
    # The first release worded a Japanese run's errors in English.
    reworded = {"error": None} if release == FIRST and language_is_japanese else {}
    repeated = [replace(j, **added, **reworded, error_code=None) for j in load_run(folder).judgments]
    assert repeated == [replace(j, **reworded, error_code=None) for j in load_run(release / folder).judgments]
    for new, old in row_pairs(release, folder / "judgments.jsonl"):
        # The first release repeated a call's texts on each of its rows.
        shared = {"prompt", "reply", "sent"} if release == FIRST and "call" in new and not new["prompt"] else set()
        for key in old.keys() - shared - {"rule", *reworded}:
            assert new[key] == old[key], key
        assert bool(new["error"]) == bool(old["error"])
        assert (old["rule"] or {}).items() <= (new["rule"] or {}).items()


def assert_same_answers(release, folder):
    for new, old in row_pairs(release, folder / "answers.jsonl"):
        assert {key: new[key] for key in old} == old


def row_pairs(release, file):
    # A sweep's own folder has no rows.
    return zip(read_jsonl(file), read_jsonl(release / file), strict=True) if (release / file).exists() else []


def assert_same_names(release, name, tracking_uri):
    (released,) = (row["names"] for row in read_jsonl(release / "written.jsonl") if row["run"] == name)
    now = names_written(f"runs/{name}", tracking_uri)
    lost = {place: set(names) - set(now.get(place, ())) for place, names in released.items()}
    # An open end of an interval is not logged, nor are the counts of a rank that no failure now touches.
    # The sheets' column `failed` repeated `errors`, and has its upgrade step.
    lost = {
        place: {name for name in names if not re.search("_(low|high)$|^rank/.*_(n|failed)$|^failed$", name)}
        for place, names in lost.items()
    }
    assert {place: names for place, names in lost.items() if names} == {}


@pytest.mark.parametrize(("release", "name"), RUNS, ids=named)
@pytest.mark.slow
def test_a_released_command_repeats_from_the_released_cache(judgebench, opened, provider, tracking_uri, release, name):
    # An export that is left in place would pass for one that was written again.
    for path in Path("runs", name).rglob("*"):
        if path.is_file() and path.name not in RECORDS:
            path.unlink()
    if name.startswith("reward"):
        # A hub model's replies are known by its commit, which only a download tells.
        hf_hub_download("cross-encoder/ms-marco-MiniLM-L6-v2", "config.json")
    run = judgebench(*opened[name], out=f"runs/{name}")
    assert (run.code, provider.requests) == (0, []), run.err
    for folder in run_folders(release, name):
        # A function or a plug-in is called without the provider.
        assert read_json(folder / "summary.json")["run"]["usage"]["calls"] == 0
        assert_same_summary(release, folder)
        assert_same_answers(release, folder)
        assert_same_judgments(release, folder, "language=ja" in opened[name])
    if release in LATER:
        assert_same_names(release, name, tracking_uri)


@pytest.mark.parametrize("release", RELEASES, ids=named)
def test_every_released_folder_opens_whole_without_its_plugins(release):
    for name in read_json(release / "commands.json"):
        for folder in run_folders(release, name):
            results, stored = load_run(release / folder), read_json(release / folder / "summary.json")
            values = [(e["name"], e["value"]) for e in stored["estimates"]]
            assert [(e.name, e.value) for e in results.estimates] == values
            assert results.findings == stored["findings"] + stored["cautions"]


def requests_of(release):
    found = {}
    for row in read_jsonl(release / "requests.jsonl"):
        found.setdefault(row["run"], []).append(row["body"])
    return {name: in_any_order(bodies) for name, bodies in found.items()}


def in_any_order(bodies):
    return sorted(json.dumps(body, sort_keys=True) for body in bodies)


def is_part_of_another(release):
    """Whether a longer recording has all of this one's commands, with the same requests."""

    def sent(release):
        commands = read_json(release / "commands.json")
        return {(*commands[name], *bodies) for name, bodies in requests_of(release).items()}

    return any(sent(release) < sent(other) for other in RELEASES)


@pytest.mark.parametrize("release", [each for each in RELEASES if not is_part_of_another(each)], ids=named)
@pytest.mark.slow
def test_released_commands_send_the_released_requests(judgebench, opened, provider, release):
    shutil.rmtree("cache")
    for name, released in requests_of(release).items():
        run = judgebench(*opened[name])
        assert run.code == 0, run.err
        assert in_any_order(provider.requests) == released, name
        provider.requests.clear()
        # With no cache, this is where an app or a plug-in really runs.
        if name in ("app_python", "plugin_back_end"):
            released_texts = [row["text"] for row in read_jsonl(f"runs/{name}/answers.jsonl")]
            assert [row["text"] for row in run.rows("answers")] == released_texts


@pytest.mark.parametrize("release", LATER, ids=named)
def test_a_released_pending_batch_is_collected_and_not_sent_again(judgebench, opened, provider):
    pending = read_json("pending.json")
    provider.batches, provider.rows = pending["batches"], pending["rows"]
    (rows,) = pending["rows"]
    methods = set()
    provider.before = lambda method, route: methods.add(method)
    run = judgebench(*pending["command"], out="runs/pending")
    assert (run.code, methods, provider.requests) == (0, {"GET", "DELETE"}, []), run.err
    assert [row["reply"] for row in run.rows("judgments")] == [respond(row["body"]) for row in rows]


@pytest.mark.parametrize("release", [each for each in RELEASES if (each / "training.json").exists()], ids=named)
@pytest.mark.slow
def test_a_released_trained_judge_is_not_trained_again_and_knows_its_questions(judgebench, opened, release):
    weights = Path("runs/trained/model/model.safetensors")
    run = judgebench(*read_json("training.json"), out="runs/trained")
    assert run.code == 0 and weights.read_bytes() == (release / weights).read_bytes(), run.err
    assert_same_summary(release, Path("runs/trained"))
    used = judgebench(
        "--config-dir", "runs/trained/conf", "judge_model=trained_judge", "judge=pairwise", "answers=pairs.jsonl"
    )
    assert used.code == 0 and "32" in next(note for note in used.summary["notes"] if "trained on" in note)


@pytest.mark.parametrize(("release", "name"), LABELLED_RUNS, ids=named)
@pytest.mark.slow
def test_a_released_folder_compares_with_a_new_run(judgebench, opened, name):
    again = judgebench(*opened[name])
    compared = judgebench("task=compare", f"compare.before=runs/{name}", f"compare.after={again.folder}")
    # The recorded rubric has a must-pass criterion, which some answers break.
    assert compared.code == (1 if name == "rubric" else 0), compared.err
    assert {e["value"] for e in compared.summary["estimates"] if e["name"] == "difference"} == {0}


@pytest.mark.parametrize(("release", "name"), LABELLED_RUNS, ids=named)
def test_a_released_store_keeps_its_battles_and_takes_more_labels(judgebench, opened, name):
    with running_site(Path(f"arena/{name}.db"), good_and_poor(), run=Path(f"runs/{name}")) as site:
        state = site.post("next", rater="kim")
        assert state["own"] == 4
        values = [field["choices"][0] for field in state["item"]["fields"]]
        assert site.post("label", rater="kim", position=state["item"]["position"], values=values)["own"] == 5
    rate = judgebench("task=analyze", f"votes=arena/{name}.db").estimate("win_rate", model="zebra-7b")
    assert (rate["value"], rate["n"]) == (1, 3)


@pytest.mark.parametrize("release", RELEASES, ids=named)
def test_a_released_preset_is_the_same_model_to_the_cache(release):
    released, now = read_json(release / "presets.json"), model_presets()
    for name in PRESETS_CORRECTED_SINCE_FIRST if release == FIRST else ():
        assert now[name].pop("fingerprint") != released[name].pop("fingerprint")
    assert {name: now[name] for name in released} == released
