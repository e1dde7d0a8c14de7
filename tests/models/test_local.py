import json
import shutil

import pytest
import torch

from judgebench.errors import InputError
from judgebench.models.backends.hf import decoding
from judgebench.models.backends.hf.settings import HfSettings
from judgebench.models.backlog import RequestQueue
from tests.models.asking import GRADES, ask, build_model, preset, replies

TEMPLATE = "{% for m in messages %}{{ m.content }}{% endfor %}>"
PROMPTS = ["Hi", "Hi, a much longer prompt than the others", "Something else"]
ARCHITECTURES = [("llama", {}), ("gpt2", {}), ("gpt_neox", {}), ("mistral", {"sliding_window": 8})]


def local(folder, cache_dir=None, **changes):
    settings = {"path": folder, "chat_template": TEMPLATE, "dtype": "float32", "device": "cpu"}
    return build_model(HfSettings(**settings | changes), cache_dir)


def generated(model, tokenizer, text, **options):
    prompt = tokenizer(text + ">", return_tensors="pt").input_ids
    return model.generate(prompt, do_sample=False, pad_token_id=2, **options)[0, prompt.shape[1] :].tolist()


def text_of(tokenizer, tokens):
    return tokenizer.decode(tokens, skip_special_tokens=True).strip()


@pytest.mark.parametrize(("architecture", "changes"), ARCHITECTURES)
def test_a_greedy_batch_equals_generate_and_short_rows_come_first(tiny, byte_tokenizer, architecture, changes):
    folder, model = tiny(architecture, **changes)
    limits = [20, 4, 12]
    got = list(
        local(folder).backend.work_through(RequestQueue(ask(PROMPTS[i], i, max_new_tokens=limits[i]) for i in range(3)))
    )
    assert [reply.id for reply in got] == [1, 2, 0]
    for reply in got:
        expected = generated(model, byte_tokenizer, PROMPTS[reply.id], max_new_tokens=limits[reply.id])
        assert reply.text == text_of(byte_tokenizer, expected)


@pytest.mark.parametrize(
    "options", [{"num_beams": 5, "no_repeat_ngram_size": 2}, {"repetition_penalty": 1.5, "no_repeat_ngram_size": 1}]
)
def test_beams_and_penalties_equal_generate(tiny, byte_tokenizer, options):
    folder, model = tiny()
    [reply] = replies(local(folder), [ask("Hi", max_new_tokens=30, **options)])
    assert reply.text == text_of(byte_tokenizer, generated(model, byte_tokenizer, "Hi", max_new_tokens=30, **options))


@pytest.mark.parametrize(("architecture", "changes"), ARCHITECTURES)
def test_label_probabilities_equal_a_plain_pass_over_each_label(tiny, byte_tokenizer, architecture, changes):
    folder, model = tiny(architecture, **changes)
    for reply in replies(local(folder), [ask(text, i, symbols=GRADES) for i, text in enumerate(PROMPTS)]):
        totals = []
        for grade in GRADES:
            tokens = byte_tokenizer(f"{PROMPTS[reply.id]}>[[{grade}]]", return_tensors="pt").input_ids
            with torch.no_grad():
                totals.append(model(tokens).logits[0, :-1].log_softmax(-1).gather(1, tokens[0, 1:, None]).sum())
        expected = torch.stack(totals).softmax(0)
        assert list(reply.symbol_probabilities.values()) == pytest.approx(expected.tolist(), rel=1e-3)
        assert reply.text == f"[[{GRADES[expected.argmax()]}]]"


def test_a_sample_depends_on_its_seed_and_number_but_not_on_batch_mates(tiny):
    model = local(tiny()[0])
    hot = {"temperature": 0.7, "top_p": 0.9, "max_new_tokens": 16}
    mates = [ask(id=1, seed=1, **hot), ask(id=2, sample=1, **hot), ask(PROMPTS[1], 3, max_new_tokens=5)]
    together = [reply.text for reply in replies(model, [*mates, ask(**hot)])]
    assert len(set(together)) == 4
    assert [replies(model, [alone])[0].text for alone in (ask(**hot), mates[2])] == [together[3], together[2]]


def test_samples_follow_the_models_distribution(tiny, byte_tokenizer):
    folder, model = tiny()
    with torch.no_grad():
        chances = (model(byte_tokenizer("Hi>", return_tensors="pt").input_ids).logits[0, -1] / 0.7).softmax(0)
    drawn = replies(local(folder), [ask(id=i, sample=i, temperature=0.7, max_new_tokens=1) for i in range(1000)])
    texts = [text_of(byte_tokenizer, [token]) for token in range(len(chances))]
    for text in {texts[token] for token in chances.topk(5).indices}:
        expected = sum(chance for chance, other in zip(chances.tolist(), texts, strict=True) if other == text)
        assert sum(reply.text == text for reply in drawn) / 1000 == pytest.approx(expected, abs=0.04)


def test_either_end_token_or_a_stop_string_ends_a_reply(tiny, byte_tokenizer):
    folder, model = tiny()
    tokens = generated(model, byte_tokenizer, "Hi", max_new_tokens=20)
    at = next(i for i in range(2, 20) if text_of(byte_tokenizer, [tokens[i]]).isalnum() and tokens[i] not in tokens[:i])
    [by_string] = replies(local(folder, stop=[text_of(byte_tokenizer, [tokens[at]])]), [ask()])
    (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": [2, tokens[at]]}))
    [by_token] = replies(local(folder), [ask()])
    for reply in (by_string, by_token):
        assert reply.text == text_of(byte_tokenizer, tokens[:at])
        assert (reply.completion_tokens, reply.truncated) == (at + 1, False)


def test_the_limit_shrinks_to_the_context_and_a_prompt_that_overflows_fails(tiny):
    requests = [ask("x" * 120), ask("x" * 200, 1), ask("x" * 200, 2, symbols=GRADES), ask(id=3, max_new_tokens=3)]
    cut, too_long, too_long_to_judge, roomy = replies(local(tiny("gpt2")[0], reasoning_tokens=20), requests)
    assert (cut.sent["max_new_tokens"], cut.completion_tokens, cut.truncated) == (7, 7, True)
    assert too_long.error == "the prompt is too long: 201 tokens, for a context of 128"
    assert "too long" in too_long_to_judge.error
    assert roomy.sent["max_new_tokens"] == 23


def test_changed_weights_miss_the_cache_and_a_closed_model_loads_again(tiny, tmp_path):
    folder, _ = tiny()
    model, requests = local(folder, tmp_path), [ask(max_new_tokens=8)]
    [before] = replies(model, requests)
    assert model.missing(requests) == []
    model.close()
    shutil.copy(tiny(initializer_range=0.1)[0] / "model.safetensors", folder)
    [after] = replies(model, requests)
    assert not after.cached
    assert after.text != before.text


def test_a_folder_that_cannot_work_is_an_input_error(tiny):
    folder, _ = tiny()
    with pytest.raises(InputError, match="no chat template"):
        local(folder, chat_template=None).check(ask())
    with pytest.raises(InputError, match="no device gpu"):
        replies(local(folder, device="gpu"), [ask()])
    shutil.copy(tiny(num_hidden_layers=1)[0] / "model.safetensors", folder)
    with pytest.raises(InputError, match="lacks 9 of"):
        replies(local(folder), [ask()])
    (folder / "model.safetensors").write_text("cut short")
    with pytest.raises(InputError, match="Cannot load"):
        replies(local(folder), [ask()])


@pytest.mark.slow
def test_smollm2_answers_and_weighs_labels():
    question = "What is the capital of France?"
    requests = [ask(question, max_new_tokens=16), ask(question, 1, symbols=("Rome", "Paris"))]
    answer, verdict = replies(build_model(preset("smollm2-135m"), None), requests)
    assert (answer.text, answer.truncated, answer.prompt_tokens) == ("The capital of France is Paris.", False, 37)
    assert verdict.text == "[[Paris]]"


@pytest.mark.parametrize("architecture", ["llama", "gpt2", "gpt_neox"])
def test_prompts_that_start_alike_and_are_read_in_chunks_still_equal_generate(
    tiny, byte_tokenizer, monkeypatch, architecture
):
    monkeypatch.setitem(decoding._CHUNK_TOKENS, "cpu", 20)
    folder, model = tiny(architecture)
    limits = {f"The same start, {'x' * (5 * n % 23)}{n}": 3 + 7 * n % 11 for n in range(9)}
    requests = [ask(text, n, max_new_tokens=limit) for n, (text, limit) in enumerate(limits.items())]
    found = {reply.id: reply.text for reply in replies(local(folder), requests)}
    expected = [generated(model, byte_tokenizer, text, max_new_tokens=limit) for text, limit in limits.items()]
    assert [found[n] for n in range(9)] == [text_of(byte_tokenizer, tokens) for tokens in expected]
