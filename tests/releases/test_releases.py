"""What each release sent and stored still opens, and still repeats with no call."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from judgebench.api import load_run
from judgebench.identity import content_hash
from judgebench.models.openai.backend import ApiModel
from tests.arena.sites import good_and_poor, running_site
from tests.harness import read_jsonl
from tests.releases.record import LABELLED, URL, model_presets, respond

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/commands.json"))
RUNS = [(release, name) for release in RELEASES for name in json.loads((release / "commands.json").read_text())]
SAME_RUN = ("fingerprint", "judge", "mode", "prompts_hash", "questions_hash", "judge_traits", "model_traits", "people")


def named(value):
    return getattr(value, "name", value)


ADDED_FIELDS = dict.fromkeys(("wording", "cost_usd", "certainty", "material"))


@pytest.fixture
def opened(judgebench, tmp_path, release):
    """A copy of the release's files in the working folder. Gives its commands."""
    shutil.copytree(release, tmp_path, dirs_exist_ok=True)
    return json.loads(Path("commands.json").read_text())


def summary_of(name):
    return json.loads(Path(f"runs/{name}/summary.json").read_text(encoding="utf-8"))


def assert_holds(estimates, released):
    found = {(e["name"], frozenset(e["by"].items())): e for e in estimates}
    for old in released:
        new = found[old["name"], frozenset(old["by"].items())]
        if old["name"].startswith("calibrated_"):
            # The same quantity from the same labels, by a regression that a release did not have.
            assert (new["n"], new["value"]) == (old["n"], pytest.approx(old["value"], abs=0.25))
            continue
        for key in old.keys() - {"by"}:
            assert new[key] == pytest.approx(old[key], abs=1e-6), (old["name"], old["by"], key)


@pytest.mark.parametrize(("release", "name"), RUNS, ids=named)
def test_a_released_command_repeats_from_the_released_cache(judgebench, opened, monkeypatch, name):
    monkeypatch.setattr(ApiModel, "complete", lambda *_: pytest.fail("a call was made"))
    released, judgments = summary_of(name), load_run(f"runs/{name}").judgments
    rows = read_jsonl(f"runs/{name}/judgments.jsonl")
    run = judgebench(*opened[name], out=f"runs/{name}")
    assert run.code == 0, run.err
    assert_holds(run.summary["estimates"], released["estimates"])
    assert {key: run.summary["run"].get(key) for key in SAME_RUN} == {key: released["run"].get(key) for key in SAME_RUN}
    # A release worded a Japanese run's errors in English.
    reworded = {"error": None} if "language=ja" in opened[name] else {}
    repeated = [replace(j, **ADDED_FIELDS, **reworded) for j in load_run(run.folder).judgments]
    assert repeated == [replace(j, **reworded) for j in judgments]
    for new, old in zip(run.rows("judgments"), rows, strict=True):
        shared = {"prompt", "reply", "sent"} if "call" in new and not new["prompt"] else set()
        assert all(new[key] == old[key] for key in old.keys() - shared - {"rule", *reworded})
        assert bool(new["error"]) == bool(old["error"])
        assert (old["rule"] or {}).items() <= (new["rule"] or {}).items()


@pytest.mark.parametrize("release", RELEASES, ids=named)
def test_released_commands_send_the_released_requests(judgebench, opened, serve):
    shutil.rmtree("cache")
    server = serve(respond)
    for name in dict.fromkeys(row["run"] for row in read_jsonl("requests.jsonl")):
        assert judgebench(*(argument.replace(URL, server.base_url) for argument in opened[name])).code == 0
    released = [row["body"] for row in read_jsonl("requests.jsonl")]
    assert sorted(server.requests, key=content_hash) == sorted(released, key=content_hash)


@pytest.mark.parametrize("release", RELEASES, ids=named)
@pytest.mark.parametrize("name", LABELLED)
def test_a_released_folder_compares_with_a_new_run(judgebench, opened, name):
    again = judgebench(*opened[name])
    compared = judgebench("task=compare", f"compare.before=runs/{name}", f"compare.after={again.folder}")
    assert compared.code == 0, compared.err
    assert {e["value"] for e in compared.summary["estimates"] if e["name"] == "difference"} == {0}


@pytest.mark.parametrize("release", RELEASES, ids=named)
@pytest.mark.parametrize("name", LABELLED)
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
    released, now = json.loads((release / "presets.json").read_text(encoding="utf-8")), model_presets()
    # Corrected: their converted tokenizer split some prompts unlike SentencePiece, so old replies must miss.
    for name in ("vicuna", "vicuna-13b", "xwin", "elyza"):
        assert now[name].pop("fingerprint") != released[name].pop("fingerprint")
    assert {name: now[name] for name in released} == released
