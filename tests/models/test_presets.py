import typing
from pathlib import Path

import pytest
import yaml
from pydantic import ValidationError

from judgebench.errors import InputError
from tests.models.asking import PRESETS, ask, build_model, preset

GENERIC = {"hf": "path", "openai": "name", "azure": "name", "vllm": "name", "ollama": "name"}
GENERIC |= {"vllm-serve": "name", "llama.cpp": "name", "reward": "path"}
NAMED = sorted({file.stem for file in PRESETS.glob("*.yaml")} - {*GENERIC, "released", "python", "http"})


@pytest.mark.parametrize("name", NAMED)
def test_a_named_preset_builds_and_is_labelled_with_its_name(name):
    assert preset(name).display_name == name
    assert (
        build_model(preset(name), None).fingerprint()
        != build_model(preset(name, system_prompt="x"), None).fingerprint()
    )


@pytest.mark.parametrize(("name", "key"), GENERIC.items())
def test_a_generic_preset_names_the_key_to_set_and_is_labelled_by_it(name, key):
    with pytest.raises(ValidationError, match=rf"set \.{key}"):
        preset(name)
    endpoint = {"base_url": "http://127.0.0.1"} if name == "azure" else {}
    assert preset(name, **{key: "mine"}, **endpoint).display_name == "mine"


def test_openai_presets_name_models_that_the_sdk_lists_and_has_not_retired():
    from openai.types.shared import chat_model

    retired = Path(chat_model.__file__).read_text().partition("Deprecated values")[2]
    names = [settings.name for settings in map(preset, NAMED) if settings.hosted and settings.is_openai]
    assert len(names) >= 2
    for name in names:
        assert name in typing.get_args(chat_model.ChatModel)
        assert f'"{name}"' not in retired


def test_traits_hold_what_makes_a_player_and_nothing_else(tmp_path):
    (tmp_path / "system.txt").write_text("簡潔に。\n", encoding="utf-8")
    assert preset("gpt-6.2-sol", concurrency=1).traits() == {"weights": "gpt-6.2-sol"}
    assert preset("vllm", name="m", base_url="http://:secret@127.0.0.1/v1").traits() == {
        "weights": "m",
        "server": "http://127.0.0.1/v1",
    }
    assert preset("vicuna", batch_size=1, system_prompt_file=tmp_path / "system.txt").traits() == {
        "weights": "lmsys/vicuna-7b-v1.5",
        "system_prompt": "簡潔に。",
        "template": "vicuna",
    }


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("claude", {"chat_template": "vicuna"}, "a server applies its own template"),
        ("azure", {"name": "d"}, r"set \.base_url"),
        ("vllm", {"name": "m", "base_url": "localhost:8000"}, "must start with http"),
        ("vicuna", {"system_prompt": "a", "system_prompt_file": "b"}, "not both"),
    ],
)
def test_contradictory_settings_are_refused(name, changes, message):
    with pytest.raises(ValidationError, match=message):
        preset(name, **changes)


@pytest.mark.parametrize(
    ("name", "changes", "example", "message"),
    [
        ("gpt-6.2-sol", {}, ask(), "OPENAI_API_KEY.$"),
        ("claude", {}, ask(), "ANTHROPIC_API_KEY"),
        ("claude", {}, ask(symbols=("A", "B")), "no log-probabilities"),
        ("vllm", {"name": "m"}, ask(num_beams=5), "generation.num_beams"),
        ("vllm", {"name": "m"}, ask(repetition_penalty=1.1), "generation.repetition_penalty"),
        ("hf", {"path": "./no/such"}, ask(), "no folder ./no/such"),
        ("hf", {"path": str(PRESETS)}, ask(), "no config.json"),
        ("vicuna", {"chat_template": "vicnua"}, ask(), "built-in format .vicuna"),
        ("vicuna", {"system_prompt_file": "absent.txt"}, ask(), "absent.txt"),
    ],
)
def test_what_cannot_work_is_named_before_any_call(name, changes, example, message):
    with pytest.raises(InputError, match=message):
        build_model(preset(name, **changes), None).check(example)


@pytest.mark.parametrize("name", ["hf", "openai"])
def test_a_back_ends_own_preset_lists_exactly_its_defaults(name):
    settings = preset(name, **{GENERIC[name]: "mine"})
    assert settings.model_fields_set == set(type(settings).model_fields)
    assert settings.model_dump() == type(settings)(**{GENERIC[name]: "mine"}).model_dump()


@pytest.mark.parametrize("name", sorted({*NAMED, *GENERIC} - {"hf", "openai", "reward"}))
def test_any_other_preset_states_only_what_differs(name):
    values = yaml.safe_load((PRESETS / f"{name}.yaml").read_text())
    defaults = yaml.safe_load((PRESETS / f"{values.pop('defaults')[0]}.yaml").read_text())
    assert [key for key, value in values.items() if key in defaults and defaults[key] == value] == []


def test_a_key_that_a_preset_leaves_out_can_be_set_inherited_and_interpolated(judgebench, tmp_path):
    (tmp_path / "conf/model").mkdir(parents=True)
    mine = "defaults: [claude]\nlabel: ${model.name}-${model.max_retries}\n"
    (tmp_path / "conf/model/mine.yaml").write_text(mine)
    keys = ["model.price.input=7", "model.extra_body.x=1", "judge_model.template_options.x=1"]
    run = judgebench("benchmark=starter", "limit=1", "dry_run=true", "model=mine", "judge_model=vicuna", *keys)
    assert run.code == 0, run.err
    assert "claude-opus-5-5-5 costs $7 in and $20 out" in run.out
    assert "trust_remote_code: false" in judgebench("model=hf", "--help").out


def test_only_a_judge_that_lacks_its_key_is_told_of_local_judges(judgebench):
    assert "experiment=quickstart need no key" in judgebench("question=Why?", "model=smollm2-135m").err
    refusal = judgebench("question=Why?", "model=gpt-6-luna", "judge_model=smollm2-135m").err
    assert "OPENAI_API_KEY" in refusal and "local judge" not in refusal
