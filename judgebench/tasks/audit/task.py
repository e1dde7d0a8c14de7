"""task=audit: measure a judge's known biases, and say whether it can be trusted."""

from collections.abc import Sequence

from judgebench.analysis.comparisons import agreement_estimates
from judgebench.analysis.estimator import Estimator
from judgebench.analysis.health import answer_health, call_failures
from judgebench.analysis.raters import Rater, raters_of
from judgebench.analysis.style import answer_styles
from judgebench.benchmarks.base import RELEASED
from judgebench.data.labelling.stale_labels import without_stale_labels
from judgebench.errors import InputError
from judgebench.judging.identities import case_identity
from judgebench.language import main_language
from judgebench.messages import Phrases, note, worded
from judgebench.pipeline import judge_setup
from judgebench.pipeline.estimates import add_own_figures
from judgebench.pipeline.labels import labels_beside, labels_identity, load_labels, on_questions
from judgebench.pipeline.lineup import build_lineup
from judgebench.pipeline.paper import add_paper_tables
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings
from judgebench.pipeline.workload import Workload, load_workload
from judgebench.records import HUMAN, Answer, Judgment, Question, first_samples, on_first_samples
from judgebench.report.result import RunResult
from judgebench.tasks.analyze import recorded_workload
from judgebench.tasks.audit import card
from judgebench.tasks.audit.contests import written_pairs
from judgebench.tasks.audit.lab import Lab
from judgebench.tasks.audit.self_enhancement import check_own_models


def execute(run: Run) -> RunResult:
    workload, lab, subjects = _recorded(run) if run.settings.judgments else _live(run)
    result = workload.result(lab.answers)
    result.rater = subjects[0].name if len(subjects) == 1 else None
    statuses = {}
    for subject in subjects:
        name = subject.name if len(subjects) == 1 else f"{subject.name} ({subject.mode})"
        findings = card.run_probes(lab, subject)
        result.lead += card.verdict(name, findings, lab.say)
        result.tables.append(card.report_card(name, findings, lab.say))
        statuses[name] = {probe: card.probe_status(found) or "not run" for probe, found in findings.items()}
        for found in findings.values():
            result.estimates += found.estimates
            result.examples += found.examples
    result.info["audit"] = statuses

    judged = list(lab.real_judgments.values())
    result.judgments = [*judged, *(j for j in lab.recorded if j.person or not lab.panel)]
    result.probe_judgments = lab.probe_judgments
    result.estimates += agreement_estimates(raters_of(result.judgments), answer_styles(lab.answers), lab.estimator)
    result.estimates += answer_health(lab.answers, lab.estimator)
    own = [row for row in (*judged, *lab.probe_judgments) if row.rater == subjects[0].name]
    result.estimates += call_failures(own, subjects[0].by, lab.estimator)
    if workload.benchmark and not workload.benchmark.about_models:
        add_own_figures(result, workload.benchmark, run.settings)
    # People's own rates come with each judge's.
    result.estimates = list({(e.name, frozenset(e.by.items())): e for e in result.estimates}.values())
    add_paper_tables(result, run.settings)
    return run.finish(result, worded("name_of_audit", statuses=", ".join(statuses), language=workload.language))


def _recorded(run: Run) -> tuple[Workload, Lab, list[Rater]]:
    recorded = load_labels(run.settings)
    workload = recorded_workload(run.settings, recorded)
    run.speak(workload.language)
    lab = _lab(run, workload, workload.questions, workload.answers, on_questions(recorded.judgments, workload))
    subjects = [rater for rater in lab.recorded_raters if rater.name != HUMAN]
    if not subjects:
        raise InputError(worded("no_judge_to_audit"))
    check_own_models(lab, Rater("", "pairwise", lab.recorded))
    judge = {"judge": subjects[0].name, "mode": subjects[0].mode} if len(subjects) == 1 else {}
    run.begin(judge | workload.identity() | labels_identity(lab.recorded), run.settings.audit.model_dump())
    return workload, lab, subjects


def _live(run: Run) -> tuple[Workload, Lab, list[Rater]]:
    settings = _with_default_inputs(run.settings)
    workload = load_workload(settings)
    run.speak(workload.language)
    panel = judge_setup.build_judge(run, workload, settings.judge.for_pairs())
    votes = labels_beside(panel, settings, workload)
    lab = _lab(
        run,
        workload,
        judge_setup.questions_for(panel.prompts, run, workload),
        workload.answers,
        votes.judgments,
    )
    lab.panel, subject = panel, Rater(panel.name, panel.mode.name, [])
    if rewriter := settings.audit.rewriter:
        lab.rewriter = panel.judges[0].model if isinstance(rewriter, str) else run.model(rewriter)
    identity = judge_setup.judge_identity(panel) | workload.identity() | labels_identity(lab.recorded)
    lineup = None
    if _generates(settings):
        chosen = settings.baseline.backend != RELEASED or "model@baseline" in settings.invocation.overrides
        baseline = settings.baseline if chosen else settings.model
        lineup = build_lineup(run, workload, needs_opponent=True, baseline=baseline)
        judge_setup.try_before_loading(panel, run, lineup.loads_weights)
        identity |= lineup.identity(run)
    else:
        check_own_models(lab, subject)
    own_pairs = [
        [*map(case_identity, written_pairs(lab, "", "", file))]
        for file in (settings.audit.math_pairs, settings.audit.factual_pairs)
        if file
    ]
    run.begin(identity, [settings.audit.model_dump(), own_pairs, [(a.model, a.text) for a in workload.answers]])
    if lineup:
        lab.answers = lineup.answers(run, workload)
        check_own_models(lab, subject)
    lab.recorded = on_first_samples(without_stale_labels(lab.recorded, lab.answers, votes.answers), lab.answers)
    if len(first := first_samples(lab.answers)) < len(lab.answers):
        note("first_sample_audited")
        lab.answers = first
    return workload, lab, [subject]


def _generates(settings: RunSettings) -> bool:
    return not settings.answers and (settings.audit.answers_from == "model" or "model" in settings.invocation.overrides)


def _with_default_inputs(settings: RunSettings) -> RunSettings:
    """Unless told otherwise, the benchmark's released answers, and people's votes on them."""
    if (
        settings.answers
        or settings.questions
        or settings.question
        or _generates(settings)
        or not settings.benchmark.released_models
    ):
        return settings
    votes = settings.votes or ((RELEASED,) if settings.benchmark.votes else ())
    return settings.model_copy(update={"answers": (RELEASED,), "votes": votes})


def _lab(
    run: Run, workload: Workload, questions: Sequence[Question], answers: Sequence[Answer], recorded: Sequence[Judgment]
) -> Lab:
    settings = run.settings
    return Lab(
        settings=settings.audit,
        items=min(settings.audit.items, settings.limit or settings.audit.items),
        language=settings.audit.pairs_language or main_language(question.turns[0] for question in questions),
        files=settings.files,
        say=Phrases(workload.language),
        estimator=Estimator(settings.seed),
        questions=questions,
        answers=answers,
        recorded=recorded,
        caller=run.caller,
    )
