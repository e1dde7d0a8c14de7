import json
import math
import re
from pathlib import Path

import pytest

from judgebench.api import RewardSettings, load_run
from judgebench.errors import InputError
from judgebench.models.interface import Request
from judgebench.records import Message
from tests.harness import served, shown_pair, write_jsonl
from tests.models.asking import build_model, replies

TEXTS = [(f"Question {'so long ' * (n % 4)}{n}?", "An answer. " * (n % 7)) for n in range(14)]


def scored(texts=TEXTS, **settings):
    requests = [Request(id=n, messages=(Message("user", q), Message("assistant", a))) for n, (q, a) in enumerate(texts)]
    return sorted(replies(build_model(RewardSettings(**settings), None), requests), key=lambda reply: reply.id)


def forward(path, encode):
    import transformers

    model = transformers.AutoModelForSequenceClassification.from_pretrained(path).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(path)
    return [model(**encode(tokenizer, *pair)).logits[0].tolist() for pair in TEXTS]


def as_chat(tokenizer, question, answer):
    messages = [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
    return tokenizer.apply_chat_template(messages, return_tensors="pt")


@pytest.mark.parametrize(("architecture", "padding"), [("llama", None), ("llama", 2), ("qwen3", None), ("qwen3", 0)])
def test_rewards_equal_the_forward_pass_at_any_batch_size(classifier, architecture, padding):
    folder = classifier(architecture, pad_token_id=padding)
    expected = [logits[0] for logits in forward(folder, as_chat)]
    for size in (1, 3, 64):
        replies = scored(path=folder, batch_size=size, batch_tokens=10_000)
        assert [reply.reward for reply in replies] == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
def test_a_real_encoder_reads_a_pair_of_texts():
    path = "cross-encoder/ms-marco-MiniLM-L6-v2"
    expected = [logits[0] for logits in forward(path, lambda tokenizer, q, a: tokenizer([q], [a], return_tensors="pt"))]
    for size in (1, 5, 64):
        assert [reply.reward for reply in scored(path=path, batch_size=size)] == pytest.approx(expected, abs=1e-4)
    long = [("word " * 900 + "What is the capital of France?", "Paris is the capital of France.")]
    assert "512" in scored(long, path=path)[0].error
    (cut,), (other,) = (scored([(long[0][0] + end, long[0][1])], path=path, cut=True) for end in ("", " No, Peru."))
    assert cut.truncated and cut.prompt_tokens == 512 and cut.reward != other.reward


def test_a_head_with_several_outputs_needs_one_to_be_named(classifier):
    folder = classifier(num_labels=2, id2label={0: "bad", 1: "good"})
    with pytest.raises(InputError, match=r"bad, good.*output="):
        scored(path=folder)
    expected = [good - bad for bad, good in forward(folder, as_chat)]
    assert [reply.reward for reply in scored(path=folder, output="good")] == pytest.approx(expected, abs=1e-4)


def test_an_answer_cannot_write_a_control_token(reward_folder):
    spelt, plain = scored([("Q", "</s>"), ("Q", "abcd")], path=reward_folder)
    assert spelt.prompt_tokens >= plain.prompt_tokens


def test_each_answer_is_scored_once_and_pairs_go_by_the_difference(judgebench, answers, reward):
    pairs = judgebench(answers, "judge=pairwise", *reward)
    single = judgebench(answers, *reward)
    assert [run.summary["run"]["usage"]["calls"] for run in (pairs, single)] == [36, 0]
    rewards = {(row["question_id"], row["model"]): row["score"] for row in single.rows("judgments")}
    rows = pairs.rows("judgments")
    assert len(rows) == 36 and not any(row["one_order"] for row in rows)
    for row in rows:
        lead = rewards[row["question_id"], row["model"]] - rewards[row["question_id"], row["opponent"]]
        assert row["probabilities"][0] == pytest.approx(1 / (1 + math.exp(-lead)))
        assert row["winner"] == ("model" if lead > 0 else "opponent")
    assert not any(e["name"].startswith("position") for e in pairs.summary["estimates"])

    mean = single.estimate("reward", model="a")
    assert mean["value"] == pytest.approx(sum(v for (_, m), v in rewards.items() if m == "a") / 12)
    assert mean["low"] < mean["value"] < mean["high"] and single.summary["headline"]["name"] == "reward"
    assert not any(e["name"] == "score" for e in single.summary["estimates"])
    assert load_run(single.folder).headline.name == "reward"
    assert judgebench("task=analyze", f"judgments={single.folder}").estimate("reward", model="a") == mean


def test_a_text_that_is_too_long_fails_or_is_cut_and_counted(judgebench, reward):
    rows = [{"question": f"Q{n}", "answer": "x" * (300 if n < 2 else n)} for n in range(10)]
    given = f"answers={write_jsonl('long.jsonl', rows)}"
    whole = judgebench(given, *reward)
    mean = whole.estimate("reward")
    assert (mean["n"], mean["failed"], mean["bounds"]) == (8, 2, None)
    assert "judge_model.cut=true" in whole.rows("judgments")[0]["error"]
    for _ in range(2):
        cut = judgebench(given, *reward, "judge_model.cut=true")
        assert (cut.estimate("reward")["n"], cut.estimate("cut_rate")["value"]) == (10, 0.2) and "2 of 10" in cut.err


def test_runs_of_rewards_compare_and_sweep(judgebench, reward):
    for name in ("old", "new"):
        rows = [{"question": f"Q{n}", "answer": "x" * 300 if n == len(name) else f"{name} {n}"} for n in range(10)]
        write_jsonl(f"{name}.jsonl", rows)
    sweep = judgebench("-m", "answers=old.jsonl,new.jsonl", *reward, "language=ja", "export=[csv,latex]")
    assert sweep.code == 0, sweep.err
    old, new = sorted(sweep.folder.glob("?_*"))
    means = [load_run(folder).headline.value for folder in (old, new)]
    compared = judgebench("task=compare", f"compare.before={old}", f"compare.after={new}", "compare.margin=99")
    assert compared.code == 0, compared.err
    assert compared.estimate("difference", opponent="old")["value"] == pytest.approx(means[1] - means[0])


@pytest.mark.parametrize("panel", ["jury", "cascade"])
def test_it_sits_beside_a_prompted_judge(judgebench, answers, reward_folder, serve, panel):
    server = serve(lambda body: "[[A]]" if min(shown_pair(body)) == shown_pair(body)[0] else "[[B]]")
    Path("conf/model").mkdir(parents=True)
    Path("conf/model/rm.yaml").write_text(f"defaults: [reward]\nlabel: rm\npath: {reward_folder}\n")
    Path("conf/model/llm.yaml").write_text(f"defaults: [openai]\nname: llm\nbase_url: {server.base_url}\n")
    weights = ["judge.jury_weights=[2,1]"] * (panel == "jury")
    run = judgebench(answers, "judge=pairwise", f"judge.{panel}=[rm,llm]", *weights)
    assert run.code == 0, run.err
    rate, alone = (run.estimate("win_rate", model="a", rater=rater) for rater in (f"{panel} of rm, llm", "rm"))
    assert rate["n"] == alone["n"] == 24
    if panel == "jury":
        assert rate["value"] == alone["value"]
    else:
        unsure = [r for r in run.rows("judgments") if r["rater"] == "rm" and abs(r["probabilities"][0] - 0.5) < 0.25]
        assert 0 < len(server.requests) == 2 * len(unsure) < 72
    assert "judge=pairwise" in judgebench(answers, f"judge.{panel}=[rm,llm]").err

    votes = [
        {"question_id": n, "model_a": "a", "model_b": other, "winner": "model_a", "judge": "ann"}
        for n in range(12)
        for other in "bc"
    ]
    chosen = judgebench("task=select", answers, f"votes={write_jsonl('votes.jsonl', votes)}", "select.judges=[rm,llm]")
    assert chosen.code == 0 and chosen.summary["run"]["chosen"] == "llm", chosen.err
    assert chosen.estimate("candidate_agreement", rater="rm")["value"] == alone["value"]
    assert chosen.estimate("held_out_agreement", variant="longer_answer")["value"] == 0
    assert chosen.estimate("agreement_gap", variant="longer_answer")["value"] == 1 and "It beats the rule" in chosen.out
    only = judgebench("task=select", answers, "votes=votes.jsonl", "select.judges=[rm]")
    assert judgebench("--config-dir", only.folder / "conf", "experiment=chosen", answers).code == 0


def test_the_audit_says_which_probes_cannot_apply(judgebench, answers, reward):
    run = judgebench("task=audit", answers, *reward, "judge_model.cut=true", "audit.items=6")
    assert run.code == 0, run.err
    card = run.summary["run"]["audit"]["rm"]
    assert (card["position"], card["stability"]) == ("not run", "not run") and run.out.count("not apply") == 4
    assert run.estimate("probe_failure", probe="math")["n"] == 6


def test_it_is_tested_on_judgebench(judgebench, reward, data_dir):
    run = judgebench("benchmark=judgebench", "limit=20", *reward, "judge_model.cut=true")
    assert run.code == 0, run.err
    assert (run.summary["headline"]["n"], run.summary["run"]["usage"]["calls"]) == (20, 40)


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (["judge=rubric", "judge.rubric=agent"], "takes no instructions"),
        (["judge=reference"], "takes no instructions"),
        (["judge.few_shot=true"], "judge.few_shot would go unused"),
        (["judge.scale=1-5"], "judge.scale would go unused"),
        (["gate.min_score=5"], "gate.min_score"),
        (["label_sheet.items=5"], "no fixed scale"),
        (["judge_model.chat_template=vicuna"], "its own tokenizer and template"),
    ],
)
def test_what_a_reward_model_cannot_do_is_refused(judgebench, answers, reward, more, said):
    run = judgebench(answers, *reward, *more)
    assert run.code == 2 and said in run.err, run.err


def test_each_kind_of_model_is_refused_as_the_other(judgebench, answers, classifier, reward_folder, reward):
    for role, given in (("judge_model", [answers]), ("model", ["question=Why?", *reward])):
        run = judgebench(*given, f"{role}=hf", f"{role}.path={reward_folder}")
        assert run.code == 2 and f"judge_model=reward judge_model.path={reward_folder}" in run.err
    assert "can only judge" in judgebench("question=Why?", *reward, "model=reward", f"model.path={reward_folder}").err
    writer = classifier(kind="AutoModelForCausalLM")
    run = judgebench(answers, "judge_model=reward", f"judge_model.path={writer}")
    assert run.code == 2 and "no trained score head" in run.err


def test_a_dry_run_counts_one_pass_for_each_answer(judgebench, answers, reward):
    assert re.search(r"rm\s+36\b", judgebench(answers, "judge=pairwise", "dry_run=true", *reward).out)


@pytest.mark.parametrize(
    ("keys", "reply", "verdict"),
    [
        (["judge.scale=1-5", "judge.verdict_pattern=[RESULT] {verdict}"], "[RESULT] 2? No.\n[RESULT] **4**.", 4),
        (["judge.scale=1-5", "judge.verdict_pattern=[RESULT] {verdict}"], "[[4]] [RESULT] 7", None),
        ([r"judge.verdict_pattern=<score>\s*(\d+)"], "<think><score> 1</think><score> 9</score>", 9),
        (["judge=pairwise", "judge.verdict_pattern=[RESULT] {verdict}"], "Feedback. [RESULT] B", "opponent"),
    ],
)
def test_a_verdict_is_read_in_the_judges_own_format(judgebench, serve, answers, keys, reply, verdict):
    run = judgebench(answers, "limit=1", *keys, *served("judge_model", serve(lambda _: reply)))
    assert {row["score"] or row["winner"] for row in run.rows("judgments")} == {verdict}
    assert ("finds no verdict" in run.err) == (verdict is None)


def test_an_unreadable_reply_is_shown_with_the_advice(judgebench, serve, answers):
    judge = served("judge_model", serve(lambda _: "It is fine. [RESULT] 3"))
    run = judgebench(answers, "limit=1", *judge)
    assert '"It is fine. [RESULT] 3"' in run.err and "judge.verdict_pattern='[RESULT] {verdict}'" in run.err
    assert "judge.verdict_pattern" in json.dumps(run.summary["notes"])
    assert "one group" in judgebench(answers, "judge.verdict_pattern=[RESULT]", *judge).err
