from dataclasses import replace

import pyarrow
import pyarrow.parquet
import pytest

from judgebench.data.judgments.raters import KnownRaters
from judgebench.data.judgments.recorded import load_recorded
from judgebench.data.questions.answer_files import answer_rows
from judgebench.data.run_folder import RunFolder
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.records import Answer, Message, Preference, Question
from tests.harness import grade, vote

HEADER = "question_id,model_a,model_b,winner,judge\n"


def load(judgments=(), votes=(), **more):
    return load_recorded(judgments, votes, FileSettings(), **more)


def save_run(path, wording="Why?", traits=None, judge=None, score=8):
    question = Question(id="1", turns=(wording,), category="math")
    answer = Answer(model="m", question_id="1", question=wording, text="So.", traits=traits or {})
    folder = RunFolder(path)
    folder.write_text("summary.json", "{}")
    folder.write_rows("answers.jsonl", answer_rows([answer], [question], None))
    more = {"question_hash": content_hash(question.turns), "model_traits": answer.traits, "rater_traits": judge or {}}
    folder.write_judgments([grade("m", 1, score, **more)])


def test_our_own_rows_come_back_unchanged(tmp_path):
    rows = [
        grade("m", 1, 7.5, prompt=(Message("user", "日本語"),), reply="half an emoji \ud83d", sent={"maxTokens": 1}),
        grade("m", 2, None, error="timeout"),
        vote("a", "b", 1, "model", one_order=True, probabilities=(0.7, 0.2, 0.1)),
        vote("a", "b", None, "tie", rater="human", person=True, weight=3),
    ]
    RunFolder(tmp_path).write_judgments(rows)
    assert load([tmp_path]).judgments == rows


def test_a_row_from_an_older_version_gets_the_defaults(write):
    row = {"format_version": 1, "rater": "judge", "mode": "single", "question_id": 1, "model": "m", "score": 8}
    assert load([write("old.jsonl", [row])]).judgments == [grade("m", 1, 8)]
    with pytest.raises(InputError, match="line 1: the mode 'best' needs a `kind`"):
        load([write("old.jsonl", [row | {"mode": "best"}])])


def test_a_grade_of_minus_one_and_a_winner_of_error_are_failures(write):
    judge = {"question_id": 1, "judge": ["gpt-4", "v1"]}
    pair = {"model_1": "a", "model_2": "b", "g1_winner": "error", "g2_winner": "model_1", "g2_judgment": "[[B]]"}
    rows = [judge | {"model": "a", "score": -1}, judge | pair]
    single, first, second = load([write("j.jsonl", rows)]).judgments
    assert (single.status, single.score, single.failed_stage) == ("failed", None, "judging")
    assert (first.status, first.winner, first.one_order) == ("failed", None, True)
    assert (second.rater, second.model, second.winner, second.reply) == ("gpt-4", "b", "opponent", "[[B]]")


def test_a_pair_decided_by_two_grades_is_one_vote_and_fails_with_either(write):
    row = {"model_1": "a", "model_2": "b", "g1_winner": "model_1", "g2_winner": "model_1", "m1_score": 8}
    found = load([write("j.jsonl", [row | {"m2_score": 3}, row | {"m2_score": -1}])]).judgments
    assert [(j.winner, j.one_order) for j in found] == [("model", False), (None, False)]


def test_the_later_of_two_grades_wins_however_the_id_is_spelled(write, caplog):
    rows = [{"question_id": "11", "model": "m", "score": 2}, {"question_id": 11, "model": "m", "score": 8}]
    assert load([write("judge.jsonl", rows)]).judgments == [grade("m", 11, 8)]
    assert "1 row replaces an earlier row" in caplog.text
    assert "judge.jsonl, line 2" in caplog.text


@pytest.mark.parametrize(
    ("cell", "winner"),
    [
        ("model_a", "model"),
        ("Model B", "opponent"),
        ("ｂ", "opponent"),
        ("Vicuna-13B", "model"),
        ("tie (bothbad)", "tie"),
        ("tie (inconsistent)", "inconsistent"),
        ("error", None),
    ],
)
def test_a_winner_is_read_as_people_type_it(write, cell, winner):
    [found] = load(votes=[write("v.csv", f"{HEADER}1,vicuna-13b,koala,{cell},ann\n")]).judgments
    assert found == vote("vicuna-13b", "koala", 1, winner, rater="ann", person=True, error=found.error)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{HEADER}1,x,y,z,ann\n", "row 2: cannot read the winner 'z'"),
        (f"{HEADER}1,B,A,A,ann\n", "a position or a model's name"),
        (f"{HEADER}1,x,,A,ann\n", "the model_b is empty"),
        (f"{HEADER}1,x,y,,ann\n", "no row has a vote"),
        ("model_a,model_b,best\nx,y,A\n", "columns.winner=YOUR_COLUMN"),
        ("model,question_id,grade\nm,1,85\n", "row 2: the grade 85 is off the scale"),
        ("model_a,model_b,winner_model_a,winner_tie\nx,y,1,1\n", "more than one"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(write, text, cause):
    with pytest.raises(InputError, match=cause):
        load(votes=[write("v.csv", text)])


def test_one_hot_columns_give_the_winner(write):
    text = "id,model_a,model_b,winner_model_a,winner_model_b,winner_tie\n1,x,y,0,1,0\n2,x,y,0,0,1.0\n3,x,y,0,0,0\n"
    assert [j.winner for j in load(votes=[write("v.csv", text)]).judgments] == ["opponent", "tie"]


def test_blank_votes_and_self_play_are_skipped_and_counted(write, caplog):
    assert len(load(votes=[write("v.csv", f"{HEADER}1,x,y,A,\n2,x,y,,\n3,x,y,,\n4,x,x,A,\n")]).judgments) == 1
    assert "2 rows have no vote" in caplog.text
    assert "1 row compares a model with itself" in caplog.text


def test_names_that_differ_by_a_slip_are_pointed_out_and_not_joined(write, caplog):
    found = load(votes=[write("v.csv", f"{HEADER}1,alpha,y,A,\n2,Alpha.,y,A,\n")]).judgments
    assert [j.model for j in found] == ["alpha", "Alpha."]
    assert "are not joined: Alpha. / alpha" in caplog.text


def test_anonymous_votes_and_both_orders_are_kept_and_a_file_is_read_once(write, caplog):
    path = write("v.csv", f"{HEADER}1,x,y,A,\n1,x,y,A,\n1,x,y,A,ann\n1,y,x,A,ann\n")
    found = load([path], [path, path.parent]).judgments
    assert [(j.rater, j.person) for j in found] == [("human", True)] * 2 + [("ann", True)] * 2
    assert not caplog.records


def test_a_model_among_the_votes_is_a_judge_but_claude_is_a_person(write, caplog):
    names = ["Claude", "Gemma Ito", "gpt4_pair", "claude-3-opus", "mine", "\"['critic', 'v1']\""]
    path = write("v.csv", HEADER + "".join(f"1,x,y,A,{name}\n" for name in names))
    found = load(votes=[path], known=KnownRaters(judges=frozenset({"mine", "claude"}))).judgments
    assert [j.rater for j in found if j.person] == ["Claude", "Gemma Ito"]
    assert "not as people: claude-3-opus, critic, gpt4_pair, mine" in caplog.text


def test_a_file_named_after_its_players_holds_peoples_votes(write):
    [found] = load(votes=[write("gpt-4_vs_llama.csv", f"{HEADER}1,x,y,A,\n")]).judgments
    assert (found.rater, found.person) == ("human", True)


def test_raters_keeps_some_people_and_every_judge(write):
    path = write("j.csv", f"{HEADER}1,x,y,A,expert_1\n1,x,y,A,author_1\n1,x,y,A,critic\n")
    assert [j.rater for j in load([path], raters="expert_*").judgments] == ["expert_1", "critic"]
    with pytest.raises(InputError, match="The people are author_1, expert_1"):
        load([path], raters="crowd_*")


def test_conversation_columns_give_the_answers_and_questions(tmp_path):
    def chat(*texts):
        return [{"role": role, "content": text} for role, text in zip(["user", "assistant"] * 2, texts, strict=True)]

    row = {"question_id": 81, "model_a": "x", "model_b": "y", "winner": "tie", "judge": "expert_0"}
    row |= {"conversation_a": chat("Q1", "x1", "Q2", "x2"), "conversation_b": chat("Q1", "y1", "Q2", "y2")}
    table = pyarrow.Table.from_pylist([row | {"turn": 1}, row | {"turn": 2}])
    pyarrow.parquet.write_table(table, tmp_path / "v.parquet")
    found = load(votes=[tmp_path])
    assert found.questions == [Question(id="81", turns=("Q1", "Q2"))]
    assert [(a.model, a.turn, a.text) for a in found.answers] == [(m, t, f"{m}{t}") for m in "xy" for t in (1, 2)]


def test_pair_counts_are_peoples_weighted_votes(write):
    found = load([write("c.json", '{"models": ["x", "y"], "X": [[1, 0]], "Y": [[5, 0, 2, 1]]}')]).judgments
    base = vote("y", "x", None, "tie", rater="human", person=True)
    assert found == [replace(base, verdict=Preference("model"), weight=5), replace(base, weight=2), base]
    with pytest.raises(InputError, match="pair 1 needs two indexes"):
        load([write("c.json", '{"models": ["x"], "X": [[1, 0]], "Y": [[5, 0, 2, 1]]}')])


def test_what_the_jobs_of_a_sweep_share_is_read_once_in_silence(tmp_path, caplog):
    save_run(tmp_path / "0")
    save_run(tmp_path / "1")
    found = load([tmp_path])
    assert (len(found.judgments), len(found.answers), [q.category for q in found.questions]) == (1, 1, ["math"])
    assert not caplog.records


def test_a_sweep_over_prompts_or_languages_keeps_players_and_raters_apart(tmp_path):
    save_run(tmp_path / "0", traits={"system": "kind"}, judge={"language": "en"})
    save_run(tmp_path / "1", traits={"system": "curt"}, judge={"language": "ja"})
    found = load([tmp_path])
    assert [j.model for j in found.judgments] == ["m (system=kind)", "m (system=curt)"]
    assert [a.model for a in found.answers] == ["m (system=kind)", "m (system=curt)"]
    assert [j.rater for j in found.judgments] == ["judge (language=en)", "judge (language=ja)"]


def test_one_id_for_two_questions_becomes_two_ids(tmp_path, caplog):
    save_run(tmp_path / "0", "Why?")
    save_run(tmp_path / "1", "なぜ？")
    found = load([tmp_path])
    ids = [q.id for q in found.questions]
    assert len(set(ids)) == 2
    assert [j.question_id for j in found.judgments] == [a.question_id for a in found.answers] == ids
    assert "1 question id stands for different questions" in caplog.text
