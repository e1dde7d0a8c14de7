"""Structures in users' files: what is unwrapped, what stays text, and what a note names."""

import json

import pytest

from judgebench.data.judgments.recorded import load_recorded
from judgebench.data.questions.answers import answer_files, embedded_questions, read_answers
from judgebench.data.questions.question_files import read_questions
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.judging.settings import JudgeSettings
from judgebench.records import Question

FILES = FileSettings()
USER, ASSISTANT = {"role": "user", "content": "Q"}, {"role": "assistant", "content": "A"}
COMPLETION = {"model": "m", "choices": [{"message": ASSISTANT, "finish_reason": "stop"}]}
RESPONSE = {"object": "response", "output": [{"type": "reasoning"}, {"type": "message", "content": "A"}]}


def answers_in(path, questions=None):
    return read_answers(
        answer_files([path], FILES), questions or embedded_questions(answer_files([path], FILES)).questions
    )


@pytest.mark.parametrize(
    "row",
    [
        {"question": "Q", "answer": ASSISTANT},
        {"question": "Q", "answer": COMPLETION},
        {"question": "Q", "answer": RESPONSE},
        {"question": "Q", "answer": [USER, ASSISTANT]},
        {"question": "Q", "answer": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "A"}]},
        {"question": [{"type": "text", "text": "Q"}], "answer": "A"},
        {"prompt": [{"role": "system", "content": "S"}, USER], "answer": [ASSISTANT]},
        {"conversation": [USER, ASSISTANT]},
        {"user_input": [{"type": "human", "content": "Q"}, {"type": "ai", "content": "A"}]},
    ],
)
def test_a_wrapper_is_taken_off(write, row):
    assert [(a.question, a.text) for a in answers_in(write("a.jsonl", [row]))] == [("Q", "A")]


@pytest.mark.parametrize(
    "answer", [{"title": "T", "content": "C"}, {"answer": 4}, {"tool_calls": [1]}, {"choices": ["a", "b"]}]
)
def test_an_object_that_may_be_the_answer_is_kept_and_named(write, caplog, answer):
    [found] = answers_in(write("a.jsonl", [{"question": "Write JSON.", "answer": answer}]))
    assert json.loads(found.text) == answer
    assert "judged as text, including the brackets: a on 1" in caplog.text


@pytest.mark.parametrize(
    ("cells", "turns"),
    [
        ("\"['Q1', 'Q2']\",\"['A1', 'A2']\"", [("Q1", "A1"), ("Q2", "A2")]),
        ("Name two.,\"['a', 'b']\"", [("Name two.", "['a', 'b']")]),
        ("\"['b', 'a']\",Not sorted.", [("['b', 'a']", "Not sorted.")]),
        ("['Q1' 'Q2'],['A1' 'A2']", [("['Q1' 'Q2']", "['A1' 'A2']")]),
        ("Say ERROR.,ERROR", [("Say ERROR.", "ERROR")]),
    ],
)
def test_lists_in_cells_are_turns_only_on_both_sides(write, cells, turns):
    assert [(a.question, a.text) for a in answers_in(write("a.csv", f"question,answer\n{cells}\n"))] == turns


def test_a_list_answers_a_known_conversation_and_other_columns_are_named(write, caplog):
    path = write("a.csv", "id,answer,hint\n1,\"['A1', 'A2']\",short\n")
    assert [a.text for a in answers_in(path, [Question(id="1", turns=("Q1", "Q2"))])] == ["A1", "A2"]
    assert "columns of the answers are not shown to the judge: hint" in caplog.text


def test_an_answer_that_mentions_a_tag_stays_whole(write, caplog):
    text = "Models put reasoning between `<think>` and `</think>` tags."
    assert answers_in(write("a.jsonl", [{"question": "Q", "answer": text}]))[0].visible_text == text
    assert "may be part of the answer" in caplog.text


def test_only_half_a_pair_is_replaced(write):
    path = write("a.json", r'[{"question": "Q", "answer": "\ud83d\ude00 \\ud83d \ude00 \uD83D"}]')
    assert answers_in(path)[0].text == "😀 \\ud83d \ufffd \ufffd"


def test_a_batchs_requests_and_results_are_read(write):
    def result(name, status, body):
        return {"id": f"r{name}", "custom_id": name, "response": {"status_code": status, "body": body}, "error": None}

    requests = [{"custom_id": name, "method": "POST", "body": {"model": "m", "messages": [USER]}} for name in "abc"]
    cut = COMPLETION | {"choices": [{"message": ASSISTANT, "finish_reason": "length"}]}
    results = [result("c", 500, {}), result("b", 400, {"error": {"message": "Too long."}}), result("a", 200, cut)]
    questions = read_questions(write("in.jsonl", requests), FILES)
    assert questions == [Question(id=name, turns=("Q",)) for name in "abc"]
    assert [(a.model, a.text, a.truncated, a.error) for a in answers_in(write("out.jsonl", results), questions)] == [
        ("m", "A", True, None),
        ("m", None, False, "the batch request failed: Too long."),
        ("m", None, False, "the batch result holds no answer (status 500)"),
    ]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (
            {"question_id": "f0", "category": "c", "turns": [{"content": "Q"}]},
            {"question_id": "f0", "model_id": "m", "choices": [{"turns": [{"content": "A", "token_len": 1}]}]},
        ),
        (
            {"uid": "f0", "category": "c", "prompt": "Q"},
            {"uid": "f0", "model": "m", "messages": [USER, {"role": "assistant", "content": {"answer": "A"}}]},
        ),
    ],
)
def test_both_versions_of_arena_hard_are_read(write, question, answer):
    [found] = answers_in(write("a.jsonl", [answer]), read_questions(write("q.jsonl", [question]), FILES))
    assert (found.model, found.question_id, found.question, found.text) == ("m", "f0", "Q", "A")


def test_arena_hards_games_are_the_two_orders(write):
    rows = [
        {"uid": "1", "judge": "j", "model": "m", "baseline": "b", "games": [{"score": "B>>A"}, {"score": "A>B"}]},
        {"question_id": "2", "judge": "j", "model": "m", "games": [{"score": "A=B"}, None]},
    ]
    found = load_recorded([write("j.jsonl", rows)], [], FILES).judgments
    assert [(j.question_id, j.model, j.opponent, j.winner, j.strong) for j in found] == [
        ("1", "b", "m", "opponent", True),
        ("1", "m", "b", "model", False),
        ("2", "baseline", "m", "tie", False),
        ("2", "m", "baseline", None, None),
    ]


def test_a_preference_off_alpaca_evals_scale_is_refused(write):
    path = write("a.jsonl", [{"instruction": "Q", "output_1": "a", "output_2": "b", "preference": 0.7}])
    with pytest.raises(InputError, match="from 1 to 2"):
        load_recorded([path], [], FILES)


@pytest.mark.parametrize(
    ("settings", "template", "unseen"),
    [
        ({"mode": "single"}, None, "context, spec"),
        ({"mode": "factcheck"}, None, "spec"),
        ({"mode": "pairwise", "factcheck": True}, None, "spec"),
        ({"mode": "rubric", "rubric": "general_quality"}, None, "context, spec"),
        ({"mode": "rubric", "rubric": "test_cases"}, None, "context"),
        ({"mode": "single"}, "{{ answer }} {{ fields['spec'] }}", "context"),
        ({"mode": "single"}, "{{ answer }} {{ context }} {% if turn > 1 %}{{ spec }}{% endif %}", "spec"),
        ({"mode": "single"}, "{{ answer }} {{ fields.values() | join }}", None),
    ],
)
def test_the_columns_that_no_prompt_shows_are_named(write, caplog, settings, template, unseen):
    question = Question(id="1", turns=("Q",), fields={"spec": "S", "context": "C", "blank": ""})
    PromptSet(JudgeSettings(**settings), "en", template and write("t.jinja", template)).check([question])
    assert (f"does not see these columns: {unseen}." in caplog.text) if unseen else "does not see" not in caplog.text


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"user_input": "Q", "retrieved_contexts": ["C"]}, "no answer found"),
        ({"conversations": [{"from": "human"}]}, "needs a `role` and a `content`"),
    ],
)
def test_a_row_that_lacks_a_part_is_refused_in_its_own_terms(write, row, message):
    with pytest.raises(InputError, match=message):
        answers_in(write("a.jsonl", [row]))


def test_alpaca_evals_files_join_on_the_wording_however_it_is_stored(write):
    rows = [
        {"instruction": wording, "output_1": "a", "output_2": "b", "generator_2": model, "preference": 2}
        for model, wording in (("m", "Café au lait?"), ("n", "Cafe\u0301  au lait?"))
    ]
    first, second = load_recorded([write("a.jsonl", rows)], [], FILES).judgments
    assert first.question_id == second.question_id


def test_a_damaged_list_of_questions_stays_text_and_is_named(write, caplog):
    [question] = read_questions(write("q.csv", "id,question\n1,\"['Q1',\u00a0'Q2']\"\n"), FILES)
    assert question.turns == ("['Q1',\u00a0'Q2']",)
    assert "is shown as its JSON text: row 2" in caplog.text
