"""A Japanese run's terminal, report and sheets hold no stray English."""

import html
import json
import re
from pathlib import Path

import openpyxl
import pytest

from judgebench.identity import content_hash
from tests.harness import prompt_of, served, shown_pair, write_jsonl

# Scripts' code, the run's stored keys, and what is a name in any language.
_NOT_PROSE = r'<style.*?</style>|<script>.*?</script>|<dl class="card">.*?</dl>|<script type.*?</script>|<[^>]*>'
_NAMES = (
    r"[!-~]*[/=_.][!-~]+|`[^`]*`|judgebench|MLflow|MT-Bench|JavaScript|JSONL?|GPT-[\d.]+|Claude-v1|Cohen|Krippendorff"
)
_NAMES += r"|Spearman|Kendall|pass\^|limit|context|seed|\w+=|--[\w-]+|\{verdict\}|\w+LaTeX|[0-9a-f]{6,}"
COUNT = 12


def stray(run):
    texts = [
        re.sub(r"\S*/\S*", "", run.out + run.err),
        *(path.read_text("utf-8") for path in run.folder.glob("compare.md")),
    ]
    page = (run.folder / "report.html").read_text("utf-8")
    texts.append(html.unescape(re.sub(_NOT_PROSE, " ", page, flags=re.S)))
    for data in map(json.loads, re.findall(r'id="cases">(.*?)</script>', page, re.S)):
        # The script words a checklist's name itself.
        texts += [text for text in data["texts"] if not text.startswith("checklist")]
    for path in run.folder.glob("marked.xlsx"):
        sheets = openpyxl.load_workbook(path)
        texts += [str(cell.value or "") for sheet in sheets for row in sheet["B1:Z40"] for cell in row]
    prose = re.sub(_NAMES, "", "\n".join(texts))
    return [*{found[1]: found[0] for found in re.finditer(r".{0,20}?([A-Za-z]{3,}).{0,20}", prose)}.values()]


def judge(body):
    if "response_format" in body:
        names = body["response_format"]["json_schema"]["schema"]["properties"]
        fails = "悪い" in prompt_of(body)
        return json.dumps(
            {n: {"reason": "理由です。", "mark": "fail" if fails and n == "2" else "pass"} for n in names}
        )
    if pair := shown_pair(body):
        return "理由です。[[B]]" if "悪い" in pair[0] or int(content_hash(body)[:2], 16) < 30 else "理由です。[[A]]"
    return "理由です。[[3]]" if "悪い" in prompt_of(body) else "理由です。[[8]]"


@pytest.fixture
def run(judgebench, serve):
    server = serve(judge)
    Path("conf/model").mkdir(parents=True)
    for name in "甲乙":
        Path(f"conf/model/{name}.yaml").write_text(
            f"backend: openai\nname: {name}\nbase_url: {server.base_url}\n", "utf-8"
        )
    cases = [{"id": n, "question": f"質問{n}ですか。"} for n in range(COUNT)]
    sides = {"新": "良い回答です。", "旧": "悪い回答です。"}
    write_jsonl("回答.jsonl", [case | {"model": m, "answer": text} for case in cases for m, text in sides.items()])
    write_jsonl("票.jsonl", [{"question_id": n, "model_a": "新", "model_b": "旧", "winner": "A"} for n in range(COUNT)])
    return lambda *keys, **more: judgebench(*keys, *served("judge_model", server, "甲"), **more)


def test_a_gate_on_a_checklist_and_its_comparison(run):
    for name, answer in (("前", "良い"), ("後", "悪い")):
        rows = "".join(
            f'質問{n}ですか。,{answer}回答です。,"・期限を伝える\n・送料を伝える",高\n' for n in range(COUNT)
        )
        Path("表.csv").write_text(f"入力,実際の結果,期待結果,重要度\n{rows}", "utf-8")
        keys = ["gate.min_case_pass_rate=0.9", "gate.critical=重要度=高", "export=workbook", "label_sheet.items=5"]
        gated = run("answers=表.csv", "judge=rubric", *keys, "verbose=true", out=name)
        assert stray(gated) == []
    compared = run("task=compare", "compare.before=前", "compare.after=後")
    assert (gated.code, compared.code, stray(compared)) == (1, 1, [])


@pytest.mark.parametrize(
    "keys",
    [
        ["judge=pairwise", "judge.jury=[甲,乙]", "votes=票.jsonl", "votes_are_random=true"],
        ["judge=pairwise", "judge.cascade=[甲,乙]", "votes=票.jsonl"],
        ["task=select", "judge=pairwise", "select.judges=[甲,乙]", "votes=票.jsonl", "select.examples=0"],
        [
            "task=audit",
            "audit.items=6",
            "audit.probes=[position,verbosity,math,factual,null,stability]",
            "votes=票.jsonl",
        ],
        ["-m", "language=ja", "seed=0,1", "judge.repeats=1,2"],
    ],
    ids=" ".join,
)
def test_other_runs(run, keys):
    outcome = run(*keys, "answers=回答.jsonl", "verbose=true")
    assert (outcome.code, stray(outcome)) == (0, [])


def test_an_error_in_a_japanese_file_is_in_japanese_whatever_the_locale(run):
    Path("表.csv").write_text("しつもん,こたえ\n返品はできますか。,はい、できます。\n", "utf-8")
    error = run("answers=表.csv").err
    assert error.startswith("エラー：") and "質問の列" in error and "しつもん" in error


def test_ui_language_leaves_the_judges_prompt_alone(judgebench, serve):
    server = serve(lambda _: "[[7]]")
    write_jsonl("a.jsonl", [{"question": "Why is it so?", "answer": "It is."}])
    run = judgebench("answers=a.jsonl", "ui_language=ja", *served("judge_model", server))
    assert "スコア" in run.out and '<html lang="ja">' in (run.folder / "report.html").read_text("utf-8")
    assert str(server.requests).isascii() and run.summary["run"]["language"] == "en"
    swept = judgebench("-m", "answers=a.jsonl", "language=en,ja", *served("judge_model", server))
    assert not re.search("[ぁ-ん]", swept.out + swept.err) and not str(server.requests).isascii()
