from judgebench.analysis.votes import to_votes
from judgebench.benchmarks.fastchat_export import fastchat_files
from judgebench.data.judgments.recorded import load_recorded
from judgebench.data.questions.answers import answer_files, read_answers
from judgebench.data.questions.question_files import read_questions
from judgebench.data.tables.reading import FileSettings
from judgebench.records import Answer, Question
from tests.harness import grade, vote


def both_orders(question, first, second, **more):
    return [
        vote("b", "a", question, first, one_order=True, **more),
        vote("a", "b", question, second, one_order=True, **more),
    ]


def test_exported_judgments_read_back_with_the_same_verdicts(write):
    judgments = [grade("a", 1, 8.5), grade("a", 1, 3, repeat=1), grade("a", "007", None)]
    judgments += both_orders(1, "model", "opponent") + both_orders(2, "model", "model") + both_orders(3, "tie", None)
    judgments += [vote("a", "b", 4, "inconsistent"), vote("b", "a", 5, "model")]
    files = fastchat_files([], [], judgments)
    grades = files["model_judgment/judge_single.jsonl"]
    assert [(row["question_id"], row["score"]) for row in grades] == [(1, 8.5), (1, 3), ("007", -1)]
    back = load_recorded([write(name, rows) for name, rows in files.items()], [], FileSettings()).judgments
    assert [j.score for j in back if j.opponent is None] == [8.5, 3, None]
    verdicts = {v.question_id: v.winner for v in to_votes(back)}
    assert verdicts == {"1": "opponent", "2": "inconsistent", "3": None, "4": "inconsistent", "5": "opponent"}


def test_a_pair_with_probabilities_gets_the_combined_verdict_in_both_games():
    pair = both_orders(1, "model", "model", probabilities=(0.6, 0.3, 0.1))
    [row] = fastchat_files([], [], pair, lambda first, second: "opponent")["model_judgment/judge_pair.jsonl"]
    assert (row["model_2"], row["g1_winner"], row["g2_winner"]) == ("a", "model_2", "model_2")


def test_questions_and_answers_read_back_from_safe_and_distinct_files(write):
    question = Question(id="1", turns=("Q",), category="math", references=("R",))
    answers = [
        Answer(model="../org/m", question_id="1", question="Q", text="A"),
        Answer(model="Org M", question_id="1", question="Q", text=None, status="failed"),
    ]
    files = fastchat_files([question], answers, [])
    assert list(files) == ["question.jsonl", "model_answer/org_m.jsonl", "model_answer/Org_M-2.jsonl"]
    questions, *paths = (write(name, rows) for name, rows in files.items())
    assert read_questions(questions, FileSettings()) == [question]
    back = read_answers(answer_files(paths, FileSettings()), [question])
    assert [(a.model, a.text, a.status) for a in back] == [("../org/m", "A", "ok"), ("Org M", None, "failed")]
