"""Small runs whose every verdict is known."""

from dataclasses import replace
from itertools import combinations

from judgebench.analysis.summary import summarise
from judgebench.records import Answer, Estimate, Estimates, Message, Question, RunInfo
from judgebench.report.result import Example, RunResult, Table
from judgebench.tasks.sweep.charts import CHARTS
from tests.harness import grade, judgment, vote

HOSTILE = "</script><script>document.title='ran'</script><img src=x onerror=alert(1)><!-- {{ 7*7 }} \"'&]]>" + "w" * 200
MODELS = ("ant", "bee", "cat")
CATEGORIES = ("math", "writing", "日本語")


def finished(questions=(), answers=(), judgments=(), **more):
    estimates = Estimates(summarise(answers, judgments))
    return RunResult(questions=questions, answers=answers, judgments=judgments, estimates=estimates, **more)


def asked(count, models=MODELS):
    questions = [Question(id=f"q{n}", turns=(f"Question {n}?",), category=CATEGORIES[n % 3]) for n in range(count)]
    answers = [
        Answer(model=model, question_id=question.id, question=question.turns[0], text=f"{model} on {question.id}.")
        for question in questions
        for model in models
    ]
    return questions, answers


def contest(language="en"):
    """The judge prefers the earlier name, but fails on q1 and follows the order on q2. A person overrules it on q3."""
    questions, answers = asked(24)
    judgments = []
    for question in questions:
        for pair in combinations(MODELS, 2):
            for first, second in (pair, pair[::-1]):
                winner = {"q1": None, "q2": "model"}.get(question.id, "model" if first < second else "opponent")
                more = {"one_order": True, "category": question.category, "reply": f"I read {first} first."}
                judgments.append(vote(first, second, question.id, winner, **more))
        winner = "opponent" if question.id == "q3" else "model"
        if question.id != "q2":
            judgments.append(vote("ant", "bee", question.id, winner, rater="kim", person=True))
    return finished(questions, answers, judgments, language=language, rater="judge")


def graded(count, models=("ant",)):
    questions, answers = asked(count, models)
    grades = [grade(m, q.id, 5 + n % 3, category=q.category) for m in models for n, q in enumerate(questions)]
    return finished(questions, answers, grades)


def hostile():
    """Markup in every field that a user or a model fills, and characters that XML and UTF-8 refuse."""
    models = [f"{n}\x00\x1b{HOSTILE}" for n in range(3)]
    questions = [Question(id=f"{n}{HOSTILE}", turns=(HOSTILE,), category=f"{n}\x08{HOSTILE}") for n in range(3)]
    answers = [Answer(model=m, question_id=q.id, question=HOSTILE, text=HOSTILE) for q in questions for m in models]
    judgments = [
        vote(*pair, question.id, "model", rater=HOSTILE, reply=f"{HOSTILE}\ud800", category=question.category)
        for question in questions
        for pair in combinations(models, 2)
    ]
    return finished(
        questions,
        answers,
        judgments,
        info=RunInfo(name=HOSTILE),
        notes=[f"{HOSTILE}\ud800"],
        tables=[Table(HOSTILE, [HOSTILE], [[HOSTILE]], [HOSTILE])],
        examples=[Example(HOSTILE, HOSTILE, [(HOSTILE, HOSTILE)])],
    )


def estimate(name, value, spread=None, **by):
    ends = {"low": value - spread, "high": value + spread} if spread else {}
    return Estimate(name=name, by=by, value=value, n=40, questions=40, **ends)


def swept(language="en", models=("small", "medium", "large")):
    """Each model is better than the last, under two modes and two languages."""
    estimates = [
        estimate("sweep_result", start + unit * (2 * n + shift), unit, of=of, **{"set.model": model, **set_up})
        for of, judge, start, unit in (("score", "single", 5, 0.4), ("win_rate", "pairwise", 0.3, 0.08))
        for n, model in enumerate(models)
        for shift, set_up in enumerate({"set.judge": judge, "set.language": code} for code in ("en", "ja"))
    ]
    for of, unit in (("score", 0.4), ("win_rate", 0.08)):
        estimates.append(estimate("effect", 4 * unit, unit, of=of, factor="model", level=models[2], base=models[0]))
        estimates.append(estimate("effect", unit, 1.5 * unit, of=of, factor="language", level="ja", base="en"))
    return RunResult(estimates=Estimates(estimates), language=language, lead=["Swept."], charts=CHARTS)


def trained(language="en", steps=(800, 200, 1000, 400), runs=("sft",)):
    named = {f"{run}/checkpoint-{step}": step for run in runs for step in steps}
    scores = {name: 5 + step / 500 for name, step in named.items()} | {"untrained": 5.2}
    estimates = [estimate("score", v, 0.3, model=name, rater="judge", mode="single") for name, v in scores.items()]
    return RunResult(
        estimates=Estimates(estimates),
        language=language,
        lead=["Trained."],
        info=RunInfo(steps=named, base="untrained"),
    )


def marked(language="en", cases=40, criteria=30, reason="Because."):
    """Only the last criterion fails: on q7, q17 and so on. The judge errs on q3, and on one criterion of q7."""
    questions, answers = asked(cases, ["ant"])
    questions = [replace(q, fields={"context": f"Passage {q.id}.", "備考": "Because."}) for q in questions]
    marks = []
    for n, q in enumerate(questions):
        prompt = (Message("user", f"Because.\n[Given: context]\nPassage {q.id}.\n\n[Question]\n{q.turns[0]}"),)
        for c in range(1, criteria + 1):
            about = {"criterion": f"c{c:02}", "wording": f"Wording {c}.", "category": q.category, "prompt": prompt}
            outcome = {"passed": not (c == criteria and n % 10 == 7), "reason": f"{reason} {q.id} {c}"}
            if n == 3 or (n, c) == (7, 1):
                outcome = {"status": "failed", "error": "HTTP 500"}
            marks.append(judgment(rater="judge", mode="rubric", model="ant", question_id=q.id, **about, **outcome))
    return finished(questions, answers, marks, language=language, rater="judge", model="ant")
