from dataclasses import replace

import pytest

from judgebench.data.questions.answers import answer_files, answer_rows, embedded_questions, read_answers
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.records import Answer, Question

FILES = FileSettings()
QUESTION = Question(
    id="11",
    turns=("One?", "Two?"),
    category="math",
    references=(None, "2"),
    required_temperature=0.3,
    fields={"s": "x"},
)
OWN = [
    Answer(model="m", question_id="11", question="One?", text=" 1\n", truncated=True, traits={"t": "0"}, sent={"n": 1}),
    Answer(model="m", question_id="11", turn=2, question="Two?", text=None, status="failed", traits={"t": "0"}),
]


def fastchat(turns, question_id=11, model="m"):
    return {"question_id": question_id, "model_id": model, "choices": [{"index": 0, "turns": turns}]}


def read(*paths):
    return read_answers(answer_files(paths, FILES), [QUESTION])


def alone(*paths, files=FILES):
    questions = embedded_questions(answer_files(paths, files)).questions
    return questions, [(a.model, a.question_id, a.text) for a in read_answers(answer_files(paths, files), questions)]


def test_ids_join_across_types_and_strays_are_counted(write, caplog):
    path = write("a.jsonl", [fastchat(["1", "2"], "11"), fastchat(["1", "2"], 12), fastchat(["1", "2"], 13)])
    assert [(a.question_id, a.question, a.text) for a in read(path)] == [("11", "One?", "1"), ("11", "Two?", "2")]
    assert "2 rows of answers match no question and are left out: 12, 13" in caplog.text
    assert embedded_questions(answer_files([path], FILES)) is None


@pytest.mark.parametrize("turns", [["$ERROR$", "2"], ["$ERROR$"], [None, "2"]])
def test_a_failed_turn_fails_the_later_ones(write, turns):
    assert [(a.status, a.text) for a in read(write("a.jsonl", [fastchat(turns)]))] == [("failed", None)] * 2


def test_a_blank_cell_is_an_answer_and_is_named(write, caplog):
    assert alone(write("s.csv", "question,answer\nHi,\n"))[1] == [("s", "1", "")]
    assert "is empty, and judged as such: s on 1" in caplog.text


def test_an_empty_string_is_an_answer(write):
    assert [(a.status, a.text) for a in read(write("a.jsonl", [fastchat(["", "2"])]))] == [("ok", ""), ("ok", "2")]


def test_a_later_row_replaces_the_whole_conversation(write, caplog):
    assert [a.text for a in read(write("a.jsonl", [fastchat(["old", "old"]), fastchat(["new"])]))] == ["new"]
    assert "replaces an earlier row" in caplog.text
    assert "fewer turns" in caplog.text


@pytest.mark.parametrize("nested", [False, True])
def test_interleaved_turns_are_judged_against_their_own_wording(write, caplog, nested):
    turns = {"turns": ["Old one?", "1", "Two?", "2"]}
    answers = read(write("elyza.jsonl", [{"question_id": 11} | ({"choices": [turns]} if nested else turns)]))
    assert [(a.model, a.question, a.text) for a in answers] == [("elyza", "Old one?", "1"), ("elyza", "Two?", "2")]
    assert "another wording" in caplog.text


def test_traits_of_foreign_answers_follow_their_texts(write):
    rows = [fastchat(["1", "2"]), fastchat(["1", "2"], model="copy"), fastchat(["1", "3"], model="other")]
    traits = {a.model: a.traits for a in read(write("a.jsonl", rows))}
    assert traits["m"] == traits["copy"] != traits["other"]


def test_our_own_rows_lose_nothing(write):
    path = write("answers.jsonl", list(answer_rows(OWN, [QUESTION], "starter")))
    files = FileSettings(encoding="cp932", columns={"answer": "text"})
    embedded = embedded_questions(answer_files([path], files))
    assert (embedded.questions, embedded.benchmark) == ([QUESTION], "starter")
    assert read_answers(answer_files([path], files), embedded.questions) == OWN


def test_a_sweep_folder_gives_its_answers_with_players_kept_apart(write, tmp_path):
    for job in "01":
        answers = [replace(answer, traits={"t": job}) for answer in OWN]
        write(f"{job}/answers.jsonl", list(answer_rows(answers, [QUESTION], None)))
        write(f"{job}/judgments.jsonl", [{"format_version": 1, "score": 3}])
    assert [a.model for a in read(tmp_path)] == ["m (t=0)", "m (t=0)", "m (t=1)", "m (t=1)"]


def test_runs_on_different_benchmarks_are_not_mixed(write, tmp_path):
    for name in ("starter", "starter_ja"):
        write(f"{name}/answers.jsonl", list(answer_rows(OWN, [QUESTION], name)))
    with pytest.raises(InputError, match=r"different sets of questions \(starter, starter_ja\)"):
        embedded_questions(answer_files([tmp_path], FILES))


@pytest.mark.parametrize(
    "content",
    [
        "question,model,answer,spec\nHi,a,NA,s\nHi,b,None,s\n",
        "question,a,b,spec\nHi,NA,None,s\n",
        "Question,Answer a,b_answer,Spec\nHi,NA,None,s\n",
    ],
)
def test_one_sheet_is_enough(write, content):
    questions, answers = alone(write("s.csv", content))
    assert questions == [Question(id="1", turns=("Hi",), fields={"spec": "s"})]
    assert answers == [("a", "1", "NA"), ("b", "1", "None")]


def test_files_without_ids_join_by_wording_and_spec(write):
    before = write("before/s.csv", "question,spec,answer\nTest it,x,bx\nTest it,y,by\n")
    after = write("after/s.csv", "question,spec,answer\nTest it,y,ay\nTest it,x,ax\n")
    questions, answers = alone(before, after)
    assert [q.fields for q in questions] == [{"spec": "x"}, {"spec": "y"}]
    assert answers == [("before/s", "1", "bx"), ("before/s", "2", "by"), ("after/s", "1", "ax"), ("after/s", "2", "ay")]


def test_openai_messages_carry_questions_and_answers(write):
    said = [("system", "Be brief"), ("user", "One?"), ("assistant", [{"type": "text", "text": "1"}])]
    said += [("user", "Two?"), ("assistant", None), ("assistant", "2")]
    questions, answers = alone(write("chat.jsonl", [{"messages": [{"role": r, "content": c} for r, c in said]}]))
    assert questions == [Question(id="1", turns=("One?", "Two?"), fields={"system": "Be brief"})]
    assert answers == [("chat", "1", "1"), ("chat", "1", "2")]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (fastchat(["1"], 99), "no answer matches a question"),
        (fastchat(["1", "2", "3"]), "line 1: answers turn 3"),
        ({"question_id": 11, "turns": ["One?", "Two?"]}, "file of questions"),
        ({"question_id": 11, "turn": 2, "answer": "2"}, "none to turn 1"),
        ({"question_id": 11, "model": "m", "reply": "2"}, "no answer found"),
        ({"format_version": 1, "question_id": 11, "model": "m", "score": 3}, "not a row of answers"),
    ],
)
def test_bad_answers_are_refused(write, row, message):
    with pytest.raises(InputError, match=message):
        read(write("a.jsonl", [row]))
