from collections import Counter

import pytest

from judgebench.data.questions.question_files import read_questions, spread_subset, with_references
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.records import Question

FILES = FileSettings()
TWO_TURNS = Question(id="1", turns=("One?", "Two?"), references=("1", None))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.jsonl", [{"question_id": 1.0, "turns": ["One?", "Two?"], "reference": ["1", ""]}]),
        ("q.jsonl", [{"messages": [{"role": "user", "content": t} for t in ("One?", "Two?")], "reference": 1}]),
        ("q.csv", "Question 1,Question 2,Question 3,Reference 1\nOne?,Two?,,1\n"),
        ("q.csv", "id,turn,question,reference\n1.0,1,One?,1\n1,2,Two?,\n"),
        ("q.csv", "turn,question,reference\n1,One?,1\n2,Two?,\n"),
        ("q.csv", "turns,reference\n\"['One?', 'Two?']\",\"['1', '']\"\n"),
    ],
)
def test_every_layout_gives_the_same_question(write, name, content):
    assert read_questions(write(name, content), FILES) == [TWO_TURNS]


def test_a_category_is_the_same_however_it_is_typed(write):
    path = write("q.csv", "question,category\na,Math\nb,ｍａｔｈ\nc,math.\n")
    assert {q.category for q in read_questions(path, FILES)} == {"math"}


def test_other_columns_become_fields(write):
    path = write("q.csv", "question,category,required_temperature,Test Spec\nGo,qa,0.2,max 8\n")
    assert read_questions(path, FILES) == [
        Question(id="1", turns=("Go",), category="qa", required_temperature=0.2, fields={"test_spec": "max 8"})
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,question\n11,a\n11.0,b\n", "row 3: the id 11 is already used in row 2"),
        ("id,question\n1,\n", "row 2: the question is empty"),
        ("id,ask\n1,a\n", r"columns id, ask.*columns\.question="),
        ("id,turn,question\n1,2,a\n", "no turn 1"),
        ("question,required_temperature\na,warm\n", "must be a number"),
    ],
)
def test_bad_questions_are_refused(write, content, message):
    with pytest.raises(InputError, match=message):
        read_questions(write("q.csv", content), FILES)


def test_references_join_by_id_or_wording_and_strays_are_named(write, caplog):
    questions = [TWO_TURNS, Question(id="2", turns=("Three?",))]
    fastchat = write("r.jsonl", [{"question_id": i, "choices": [{"turns": ["", "2"]}]} for i in ("1", 9)])
    assert [q.references for q in with_references(questions, fastchat, FILES)] == [("1", "2"), ()]
    assert "1 reference matches no question: 9" in caplog.text
    sheet = write("r.csv", "question,reference\nThree?,3\n")
    assert [q.references for q in with_references(questions, sheet, FILES)] == [("1", None), ("3",)]


def test_a_one_turn_reference_leaves_turn_two_without_one(write):
    bare = Question(id="1", turns=("One?", "Two?"))
    assert with_references([bare], write("r.csv", "id,reference\n1,1\n"), FILES) == [TWO_TURNS]
    with pytest.raises(InputError, match="no reference matches"):
        with_references([bare], write("r.csv", "id,reference\n5,1\n"), FILES)


def test_a_subset_is_even_ordered_nested_and_seeded():
    questions = [Question(id=str(i), turns=("?",), category="abcd"[i // 10]) for i in range(40)]
    eight = spread_subset(questions, 8, 0)
    assert Counter(q.category for q in eight) == dict.fromkeys("abcd", 2)
    assert eight == [q for q in questions if q in eight]
    assert all(q in eight for q in spread_subset(questions, 5, 0))
    assert eight != spread_subset(questions, 8, 1)
    assert spread_subset(questions, 99, 0) == questions
