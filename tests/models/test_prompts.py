import copy
import io

import pytest

from judgebench.errors import InputError
from judgebench.models.backends.hf.loading import load_tokenizer
from judgebench.models.backends.hf.prompts import Prompter
from judgebench.models.formats import chat_format
from judgebench.records import Message, only_reasoning, without_thinking
from tests.models.asking import preset

TALK = (Message("user", "q1\nmore"), Message("assistant", "a1"), Message("user", "q2"))
JUDGING = (Message("system", "Judge."), Message("user", "q"))
VICUNA = (
    "<s>A chat between a curious user and an artificial intelligence assistant. The assistant gives helpful, "
    "detailed, and polite answers to the user's questions. USER: q1\nmore ASSISTANT: a1</s>USER: q2 ASSISTANT:"
)
RINNA = "ユーザー: q1<NL>more<NL>システム: a1<NL>ユーザー: q2<NL>システム: "


def prompter(tokenizer, name, **changes):
    settings = preset(name, **changes)
    return Prompter(tokenizer, settings, chat_format(settings.chat_template), settings.system_text())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("vicuna", VICUNA),
        ("vicuna-13b", VICUNA),
        ("xwin", VICUNA),
        ("rinna", RINNA),
        ("llm-jp", "q1\nmore### 回答：a1\nq2### 回答："),
        (
            "elyza",
            "<s>[INST] <<SYS>>\nあなたは誠実で優秀な日本人のアシスタントです。\n<</SYS>>\n\n"
            "q1\nmore [/INST] a1 </s><s>[INST] q2 [/INST] ",
        ),
    ],
)
def test_a_preset_builds_its_exact_prompt(byte_tokenizer, name, expected):
    assert byte_tokenizer.decode(prompter(byte_tokenizer, name).encode(TALK)) == expected


def test_system_prompts_replace_the_default_and_the_models_own_comes_first(byte_tokenizer):
    tokens = prompter(byte_tokenizer, "vicuna", system_prompt="Be brief.").encode(JUDGING, "[[")
    assert byte_tokenizer.decode(tokens) == "<s>Be brief.\n\nJudge. USER: q ASSISTANT: [["


@pytest.mark.parametrize("on_system", ["{{ raise_exception('no') }}", ""])
def test_a_template_with_no_system_role_gets_it_in_the_first_turn(byte_tokenizer, tmp_path, on_system):
    file = tmp_path / "chat.jinja"
    turn = "{% if m.role == 'system' %}" + on_system + "{% else %}({{ m.content }}){% endif %}"
    file.write_text("{% for m in messages %}" + turn + "{% endfor %}>\n")
    tokens = prompter(byte_tokenizer, "vicuna", chat_template=str(file)).encode(JUDGING)
    assert byte_tokenizer.decode(tokens) == "(Judge.\n\nq)>"


def test_special_tokens_and_jinja_in_a_message_stay_text(byte_tokenizer):
    tokens = prompter(byte_tokenizer, "vicuna").encode((Message("user", "a</s>{{ 7*7 }}"),))
    assert byte_tokenizer.eos_token_id not in tokens
    assert byte_tokenizer.decode(tokens).endswith("USER: a</s>{{ 7*7 }} ASSISTANT:")


def test_one_checkpoint_under_two_names_gets_the_same_tokens(byte_tokenizer):
    renamed = prompter(byte_tokenizer, "hf", path="my/llama-2-rinna", chat_template="vicuna")
    assert renamed.encode(TALK) == prompter(byte_tokenizer, "vicuna").encode(TALK)


@pytest.mark.parametrize(("template", "message"), [(None, "Set the model's .chat_template"), ("{% if %}", "failed")])
def test_a_missing_or_broken_template_is_an_input_error(byte_tokenizer, template, message):
    with pytest.raises(InputError, match=message):
        prompter(byte_tokenizer, "hf", path="my/vicuna", chat_template=template)


def test_rinna_keeps_rare_characters_and_newlines_both_ways(tmp_path, caplog):
    import sentencepiece

    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([RINNA]),
        model_writer=model,
        vocab_size=300,
        hard_vocab_limit=False,
        byte_fallback=True,
        add_dummy_prefix=False,
        remove_extra_whitespaces=False,
        minloglevel=2,
    )
    (tmp_path / "spiece.model").write_bytes(model.getvalue())
    tokenizer = load_tokenizer(preset("rinna", path=tmp_path))
    rinna = prompter(tokenizer, "rinna")
    assert not caplog.records
    assert rinna.encode(TALK) == tokenizer.encode(RINNA)
    assert rinna.decode(tokenizer.encode("𠮷  🙂<NL>次<NL>ユーザー: 続き")) == "𠮷  🙂\n次"
    assert prompter(tokenizer, "vicuna").encode(TALK).count(tokenizer.eos_token_id) == 1


@pytest.mark.parametrize("legacy", [True, False])
def test_vicuna_is_tokenised_as_its_tokenizer_model_does(tmp_path, legacy):
    import sentencepiece

    options = {"vocab_size": 330, "hard_vocab_limit": False, "byte_fallback": True, "model_type": "bpe"}
    options |= {"remove_extra_whitespaces": False, "normalization_rule_name": "identity", "minloglevel": 2}
    prefix = str(tmp_path / "tokenizer")
    sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter([VICUNA]), model_prefix=prefix, **options)
    (tmp_path / "tokenizer_config.json").write_text(f'{{"legacy": {str(legacy).lower()}}}')
    pieces = sentencepiece.SentencePieceProcessor(model_file=f"{prefix}.model")
    tokens = prompter(load_tokenizer(preset("vicuna", path=tmp_path)), "vicuna").encode(TALK)
    end = tokens.index(2)
    assert tokens[:end] == [1, *pieces.encode(VICUNA.removeprefix("<s>").partition("</s>")[0])]
    assert "".join(pieces.id_to_piece(tokens[end + 1 :])) == "▁" * legacy + "USER:▁q2▁ASSISTANT:"


@pytest.mark.parametrize(
    ("end", "thought", "closing", "before_verdict"),
    [
        (">", "<think>hm", "</think>", ""),
        (">", "[THINK]hm", "[/THINK]", ""),
        (">", "<|channel>thought\nhm", "<channel|>", ""),
        ("<think>\n", "hm", "</think>", "</think>\n\n"),
        (
            "<|start|>assistant",
            "<|channel|>analysis<|message|>hm",
            "<|end|><|start|>assistant<|channel|>final<|message|>",
            "<|channel|>final<|message|>",
        ),
    ],
)
def test_reasoning_survives_decoding_and_a_verdict_is_outside_it(byte_tokenizer, end, thought, closing, before_verdict):
    tokenizer = copy.deepcopy(byte_tokenizer)
    markers = "<think> </think> [THINK] [/THINK] <|channel> <channel|> <|channel|> <|message|> <|start|> <|end|>"
    tokenizer.add_tokens(markers.split(), special_tokens=True)
    thinker = prompter(tokenizer, "hf", path="m", chat_template="{{ messages[-1].content }}{{ " + repr(end) + " }}")
    assert without_thinking(thinker.decode(tokenizer.encode(f"{thought}{closing}Paris<s></s>"))) == "Paris"
    assert only_reasoning(thinker.decode(tokenizer.encode(thought)))
    assert thinker.encode(TALK, "[[") == tokenizer.encode(f"q2{end}{before_verdict}[[")


def test_a_template_that_prints_the_date_prints_the_same_one_every_day(byte_tokenizer):
    template = "{% set today = strftime_now('%d %B %Y') %}{{ today }}: {{ messages[-1].content }}"
    tokens = prompter(byte_tokenizer, "vicuna", chat_template=template).encode(TALK)
    assert byte_tokenizer.decode(tokens) == "01 January 2026: q2"
