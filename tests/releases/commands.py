"""What a recording runs, in order. The command called NAME writes runs/NAME."""

from tests.releases.stand_in import URL

JUDGE = ["judge_model=openai", "judge_model.name=umpire", f"judge_model.base_url={URL}", "judge_model.max_retries=0"]
PLAYER = ["model=openai", "model.name=newcomer", f"model.base_url={URL}", "model.max_retries=0"]
GIVEN = ["answers=answers.jsonl", "max_failure_rate=0.5", *JUDGE]
SHEET = "label_sheet.items=6"
ASKED = ["questions=questions.jsonl", "max_turns=1", *JUDGE]
HTTP_APP = ["model=http", "model.label=site", f"model.url={URL}/chat/completions", "model.context_path=sources"]
EXPORTS = "export=[csv,xlsx,fastchat,latex,markdown]"
GATE = ["gate.min_case_pass_rate=0.25", "gate.critical=priority=high"]
SEVERAL_PLAYERS = [argument.replace("newcomer", "newcomer,veteran") for argument in PLAYER]
REWARD_MODEL = ["judge_model=reward", "judge_model.path=cross-encoder/ms-marco-MiniLM-L6-v2"]
COMMANDS = {
    "generated": ["questions=questions.jsonl", *PLAYER, *JUDGE, "generation=sample"],
    "single": [*GIVEN, SHEET],
    "pairwise": [*GIVEN, "judge=pairwise", SHEET],
    "reference": [*GIVEN, "judge=reference"],
    "rubric": [*GIVEN, "judge=rubric", "judge.rubric=rubric.yaml", SHEET],
    "factcheck": [*GIVEN, "judge=factcheck", SHEET],
    "single_ja": [*GIVEN, "language=ja", "judge.few_shot=true", "judge.solve_first=true", "limit=2"],
    "pairwise_ja": [*GIVEN, "judge=pairwise", "language=ja", "judge.factcheck=true", "limit=2"],
    "pairwise_renamed": [*GIVEN, "judge=pairwise", "judge.rename_assistants=true", "judge.few_shot=true", "limit=2"],
    "single_logprobs": [*GIVEN, "judge.verdict=logprobs", "judge.solve_first=true", "judge.repeats=2", "limit=2"],
    "pairwise_logprobs": [*GIVEN, "judge=pairwise", "judge.verdict=logprobs", "limit=2"],
    "rubric_logprobs": [*GIVEN, "judge=rubric", "judge.rubric=rubric.yaml", "judge.verdict=logprobs", "limit=2"],
    "rubric_ja": [*GIVEN, "judge=rubric", "judge.rubric=rubric.yaml", "language=ja", "limit=2"],
    "audit": [*GIVEN, "task=audit", "audit.items=2"],
    "sweep": ["-m", *ASKED, *SEVERAL_PLAYERS, EXPORTS],
    "workbook": ["answers=cases.xlsx", "judge=rubric", *JUDGE, "export=workbook", *GATE],
    "app_python": [*ASKED, "model=python", "model.function=sums_app:reply", "model.version=1"],
    "app_http": [*ASKED, *HTTP_APP, "model.version=1"],
    "select": [
        "task=select",
        "select.judges=[dull,sharp]",
        "select.examples=0",
        "answers=graded.csv",
        "votes=grades.csv",
    ],
    "chosen": ["--config-dir", "runs/select/conf", "experiment=chosen", "answers=graded.csv", "limit=2"],
    "cascade": ["--config-dir", "runs/select/conf", "experiment=cascade", "answers=graded.csv"],
    "compare": ["task=compare", "compare.before=runs/app_python", "compare.after=runs/app_http", EXPORTS],
    "calibrated": ["task=analyze", "judgments=lenient.csv", "votes=deserved.csv", "votes_are_random=true"],
    "plugin_mode": [*GIVEN, "judge=decisive", "max_turns=1", "limit=2"],
    "plugin_back_end": [*ASKED, "model=canned", "limit=2"],
    "plugin_benchmark": ["benchmark=capitals", "benchmark.most_words=5", *PLAYER, *JUDGE],
    "single_exports": [*GIVEN, "limit=2", EXPORTS],
    "pairwise_exports": [*GIVEN, "judge=pairwise", "limit=2", EXPORTS],
    "rubric_exports": [
        *GIVEN,
        "judge=rubric",
        "judge.rubric=rubric.yaml",
        "limit=2",
        "export=[csv,xlsx,latex,markdown]",
    ],
    "tries": ["answers=logs.jsonl", "judge=rubric", "judge.rubric=agent.yaml", *JUDGE, SHEET, "gate.min_pass_k=0"],
    "simulated": [
        "questions=goals.csv",
        *PLAYER,
        *JUDGE,
        *(argument.replace("model", "user_model").replace("newcomer", "visitor") for argument in PLAYER),
        "max_turns=3",
        "generation.samples=2",
    ],
    "early_stop": ["answers=race.csv", "judge_model=sharp", "early_stop=best"],
    "reward": ["answers=answers.jsonl", *REWARD_MODEL],
    "reward_pairs": ["answers=answers.jsonl", "judge=pairwise", *REWARD_MODEL, "export=preferences"],
}
LABELLED = ("single", "pairwise", "rubric", "factcheck", "tries")
# Apart from the rest, since a local model is known to the cache by its folder, and so is run again in a copy.
TRAINING = ["task=train", "train.base=base", "votes=pairs.jsonl", "train.learning_rate=0.01"]
# A judge of its own, so that the cache has none of its replies.
BATCH_JUDGE = [argument.replace("umpire", "batched") for argument in JUDGE]
# Killed while its batch is at the provider.
PENDING = ["answers=graded.csv", "limit=3", *BATCH_JUDGE, "judge_model.batch=true", "judge_model.retry_wait=0"]
