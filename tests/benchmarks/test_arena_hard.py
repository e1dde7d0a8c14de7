import re
from collections import defaultdict

import pytest
import yaml

from judgebench.benchmarks.arena_hard import files
from judgebench.benchmarks.arena_hard.score import games_against, scores, style_counts
from judgebench.data.judgments.other_tools import LEVELS, read_label
from judgebench.data.tables.reading import FileSettings, read_rows
from judgebench.errors import InputError
from judgebench.judging.modes.arena_hard import ArenaHard
from judgebench.judging.settings import JudgeSettings
from tests.harness import prompt_of, read_jsonl, served, vote, write_jsonl

SCORE, JUDGE, LLAMA = "arena_hard_score", "gpt-4-1106-preview", "Meta-Llama-3.1-8B-Instruct"
PUBLISHED = {"gpt-4-0613": 471.5 / 1244, "gpt-3.5-turbo-0125": 330 / 1414}


@pytest.fixture
def v1(data_dir):
    return data_dir / "arena_hard/v0.1"


@pytest.fixture
def official(v1):
    """The messages that the tool sends."""
    config = yaml.safe_load((v1 / "judge_config.yaml").read_bytes())
    return lambda question, a, b: (
        ("system", config["system_prompt"]),
        ("user", config["prompt_template"][0].format(question_1=question, answer_1=a, answer_2=b)),
    )


def sent(body):
    return tuple((message["role"], message["content"]) for message in body["messages"])


def questions_of(v1):
    return {row["question_id"]: row["turns"][0]["content"] for row in read_jsonl(v1 / "question.jsonl")}


def answers_of(v1, model):
    rows = read_jsonl(v1 / f"model_answer/{model}.jsonl")
    return {row["question_id"]: row["choices"][0]["turns"][0]["content"] for row in rows}


def test_the_official_battles_give_the_leaderboard(judgebench, v1):
    run = judgebench("task=analyze", "benchmark=arena_hard", f"judgments={v1 / 'battles.jsonl'}")
    for (model, value), controlled in zip(PUBLISHED.items(), (0.3711, 0.2292), strict=True):
        score = run.estimate(SCORE, model=model, rater=JUDGE)
        assert (score["value"], score["n"], score["questions"]) == (pytest.approx(value), 1000, 500)
        # Drawing rows apart gives 5 points or less.
        assert 0.06 < score["high"] - score["low"] < 0.09
        assert run.estimate(SCORE, model=model, variant="style_controlled")["value"] == pytest.approx(
            controlled, abs=0.003
        )
    assert "published leaderboard" in run.out and "could not reproduce" in run.err


def test_the_unfinished_run_from_its_raw_replies(judgebench, v1, tmp_path):
    rows = read_jsonl(v1 / f"model_judgment/{LLAMA}.jsonl")
    for game in (game for row in rows for game in row["games"]):
        assert read_label(game["judgment"], "sole") == LEVELS.get(game.pop("score"))
    run = judgebench("task=analyze", "benchmark=arena_hard", f"judgments={write_jsonl(tmp_path / 'j.jsonl', rows)}")
    score = run.estimate(SCORE, model=LLAMA)
    assert (score["value"], score["n"], score["failed"]) == (pytest.approx(88.5 / 236), 162, 2)
    assert "only some questions" in run.err and "baseline differs" not in run.err and "leaderboard" not in run.out


def test_a_replay_of_recorded_replies(judgebench, serve, v1, official, tmp_path):
    rows, replies, answers = read_jsonl(v1 / f"model_judgment/{LLAMA}.jsonl"), {}, []
    for row in rows:
        replies |= {game["user_prompt"]: game["judgment"] for game in row["games"]}
        text = re.search(r"Start of Assistant B's Answer\|>\n(.*)\n<\|The End", row["games"][0]["user_prompt"], re.S)[1]
        answers.append(
            {"question_id": row["question_id"], "model_id": LLAMA, "choices": [{"turns": [{"content": text}]}]}
        )
    judge, given = serve(lambda body: replies[prompt_of(body)]), write_jsonl(tmp_path / "a.jsonl", answers)
    run = judgebench(
        "benchmark=arena_hard", f"answers={given}", "export=arena_hard", *served("judge_model", judge, JUDGE)
    )
    assert {sent(body) for body in judge.requests} == {(official("", "", "")[0], ("user", user)) for user in replies}
    assert run.estimate(SCORE, model=LLAMA)["value"] == pytest.approx(0.375)
    assert "leaderboard" not in run.out and "only some questions" in run.err

    exported = run.folder / f"arena_hard/model_judgment/{JUDGE}/{LLAMA}.jsonl"
    labels = [
        {r["question_id"]: [g["score"] for g in r["games"]] for r in each} for each in (read_jsonl(exported), rows)
    ]
    assert labels[0] == labels[1]
    again = judgebench(
        "task=analyze", "benchmark=arena_hard", f"judgments={exported}", f"answers={run.folder}/arena_hard/model_answer"
    )
    for by in ({}, {"variant": "style_controlled"}):
        assert again.estimate(SCORE, **by)["value"] == pytest.approx(run.estimate(SCORE, **by)["value"])


@pytest.mark.slow
def test_a_whole_run_sends_the_official_messages_and_meets_the_leaderboard(judgebench, serve, v1, official):
    questions, ours, theirs = questions_of(v1), answers_of(v1, "gpt-4-0613"), answers_of(v1, "gpt-4-0314")
    rows = [row for row in read_rows(v1 / "battles.jsonl", FileSettings()) if row.text("model_b") == "gpt-4-0613"]
    labels, replies = {level: label for label, level in LEVELS.items()}, defaultdict(list)
    for j in files.battles(rows, JUDGE).judgments:
        pair = ours[j.question_id], theirs[j.question_id]
        replies[official(questions[j.question_id], *(pair if j.model == "gpt-4-0613" else pair[::-1]))].append(
            j.verdict
        )
    by_wording = {questions[key]: text for key, text in ours.items()}
    model = serve(lambda body: by_wording[prompt_of(body)])
    judge = serve(lambda body: f"[[{labels[replies[sent(body)][0]]}]]")
    run = judgebench("benchmark=arena_hard", *served("model", model), *served("judge_model", judge, JUDGE))
    assert {sent(body) for body in judge.requests} == set(replies)
    assert {(body["temperature"], body["max_tokens"]) for body in model.requests + judge.requests} == {(0, 4096)}
    assert run.estimate(SCORE, model="model")["value"] == pytest.approx(PUBLISHED["gpt-4-0613"])
    assert "published leaderboard" in run.out and "removes almost none" in run.err


def test_given_models_each_play_the_baseline_and_overrides_win(judgebench, serve, v1):
    judge = serve(lambda _: "[[A>B]]")
    arguments = ["benchmark=arena_hard", f"answers={v1 / 'model_answer'}", "limit=2", "judge.max_new_tokens=99"]
    run = judgebench(*arguments, *served("judge_model", judge))
    assert [body["max_tokens"] for body in judge.requests] == [99] * 8
    assert [run.estimate(SCORE, model=model)["value"] for model in PUBLISHED] == [0.5, 0.5]
    assert "judge.max_new_tokens" in run.err and "the judge is judge_model" in run.err


def test_v2_asks_the_hard_prompts_and_reads_its_own_export(judgebench, serve, data_dir, official):
    folder = data_dir / "arena_hard/v2.0"
    prompts = {row["uid"]: row["prompt"] for row in read_jsonl(folder / "question.jsonl")}
    theirs = {row["uid"]: row for row in read_jsonl(folder / "model_answer/o3-mini-2025-01-31.jsonl")}
    for row in theirs.values():
        assert style_counts(row["messages"][-1]["content"]["answer"]) | {"token_len": 0} == row["metadata"] | {
            "token_len": 0
        }
    judge = serve(lambda body: "[[A=B]] no, [[b<<a]]" if "A's Answer|>\nMine." in prompt_of(body) else "[A>B]")
    roles = [*served("model", serve(lambda _: "Mine.")), *served("judge_model", judge)]
    run = judgebench("benchmark=arena_hard_v2", "limit=4", "export=arena_hard", *roles)
    pairs = [(prompts[r["question_id"]], r["text"]) for r in run.rows("answers") if r["model"] != "model"]
    assert {text for _, text in pairs} <= {row["messages"][-1]["content"]["answer"] for row in theirs.values()}
    expected = {official(q, *order) for q, text in pairs for order in ((text, "Mine."), ("Mine.", text))}
    assert {sent(body) for body in judge.requests} == expected and judge.requests[0]["max_tokens"] == 16000
    assert [run.estimate(SCORE, **by)["value"] for by in ({}, {"category": "coding"}, {"category": "math"})] == [
        0.75
    ] * 3
    exported = f"judgments={run.folder}/arena_hard/model_judgment/judge_model"
    assert judgebench("task=analyze", "benchmark=arena_hard_v2", exported).estimate(SCORE)["value"] == 0.75
    assert "other Arena-Hard version" in judgebench("task=analyze", "benchmark=arena_hard", exported).err


@pytest.mark.parametrize(
    ("reply", "sole", "last"),
    [
        ("[[A>>B]] so [[A>>B]]", "A>>B", "A>>B"),
        ("[[A>B]] or [[B>A]]", None, "B>A"),
        ("[[a<b]]", None, "B>A"),
        ("[A=B]", None, "A=B"),
        ("[[A]]", None, None),
    ],
)
def test_each_version_reads_labels_its_own_way(reply, sole, last):
    assert [read_label(reply, "sole"), read_label(reply, "last")] == [LEVELS.get(sole), LEVELS.get(last)]


@pytest.mark.parametrize(
    ("drop_both_orders", "value", "bounds"), [(False, 4 / 5, (4 / 8, 7 / 8)), (True, 3 / 4, (0.3, 0.9))]
)
def test_an_unreadable_game_is_dropped_and_in_v2_its_twin(drop_both_orders, value, bounds):
    judgments = [
        vote("m", "base", 1, "model", strong=True),
        vote("base", "m", 1, "model"),
        vote("m", "base", 2, "model"),
        vote("base", "m", 2, None),
    ]
    (score,) = scores(games_against("base", judgments, drop_both_orders), {}, 0)
    assert (score.value, score.bounds, score.failed) == (
        pytest.approx(value),
        pytest.approx(bounds),
        1 + drop_both_orders,
    )


def test_battles_that_are_not_two_games_are_refused(tmp_path):
    row = {"question_id": "1", "model_a": "a", "model_b": "b", "winner": "model_a"}
    with pytest.raises(InputError, match="have 5 rows"):
        files.battles(read_rows(write_jsonl(tmp_path / "b.jsonl", [row] * 5), FileSettings()), "judge")


@pytest.mark.parametrize(
    "text",
    [
        "system_prompt: !!python/name:os.getcwd",
        "system_prompt: S\nprompt_template: ['{question_1} {answer_1}']",
        "system_prompt: S\nprompt_template: ['{question_1} {answer_1} {answer_2} {answer_1.__class__}']",
    ],
)
def test_a_prompt_file_is_only_text(tmp_path, text):
    (file := tmp_path / "judge_config.yaml").write_text(text)
    with pytest.raises(InputError, match="not an Arena-Hard judge config"):
        ArenaHard(JudgeSettings(mode="arena_hard"), "en").templates(file)
