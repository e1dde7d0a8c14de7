from dataclasses import replace

import pytest

from judgebench.models.backends.hf import decoding, engine
from judgebench.records import Message
from tests.models.asking import ask, replies
from tests.models.test_local import ARCHITECTURES, generated, local, text_of

QUESTIONS = [f"Same start {'x' * (7 * n % 19)}{n}" for n in range(6)]


def follow_up(request, answer):
    return replace(request, messages=(*request.messages, Message("assistant", answer), Message("user", "More")))


@pytest.mark.parametrize(("architecture", "changes"), ARCHITECTURES)
def test_a_second_turn_equals_generate_whatever_was_kept_of_the_first(tiny, byte_tokenizer, architecture, changes):
    folder, weights = tiny(architecture, **changes)
    model = local(folder, chat_template="{% for m in messages %}{{ m.content }}>{% endfor %}")
    first = [ask(text, n, max_new_tokens=4 + n) for n, text in enumerate(QUESTIONS)]
    answers = [reply.text for reply in replies(model, first[:4])] + ["never", "asked"]
    answers[0] = "edited"
    second = [follow_up(request, answer) for request, answer in zip(first, answers, strict=True)]
    for n, reply in enumerate(replies(model, second)):
        expected = generated(weights, byte_tokenizer, f"{QUESTIONS[n]}>{answers[n]}>More", max_new_tokens=4 + n)
        assert reply.text == text_of(byte_tokenizer, expected)


@pytest.mark.parametrize(("budget", "tokens_read"), [(3000, [4]), (30, [42])])
def test_the_first_turn_is_read_again_only_if_there_was_no_room_to_keep_it(tiny, monkeypatch, budget, tokens_read):
    monkeypatch.setattr(engine, "token_budget", lambda _: budget)
    model = local(tiny()[0], chat_template="{% for m in messages %}{{ m.content }}{% endfor %}")
    first = ask("q" * 38, max_new_tokens=1)
    replies(model, [first])
    read, real = [], decoding.read
    monkeypatch.setattr(decoding, "read", lambda m, pages, work: read.append(work[0][1]) or real(m, pages, work))
    replies(model, [follow_up(first, "")])
    assert read == tokens_read
