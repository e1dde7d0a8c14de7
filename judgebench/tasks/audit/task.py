"""task=audit: measure a judge's known biases, and say whether it can be trusted."""

from collections.abc import Sequence

from judgebench.analysis.comparisons import agreement_estimates
from judgebench.analysis.estimator import Estimator
from judgebench.analysis.figures import POSITION_CONSISTENCY
from judgebench.analysis.health import answer_health, call_failures
from judgebench.analysis.raters import Rater, raters_of
from judgebench.analysis.style import answer_styles
from judgebench.benchmarks.base import RELEASED
from judgebench.data.labelling.stale_labels import without_stale_labels
from judgebench.errors import InputError
from judgebench.judging.identities import case_identity
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.judging.settings import JudgeSettings
from judgebench.language import main_language
from judgebench.messages import Phrases, note, worded
from judgebench.pipeline.answer import answer
from judgebench.pipeline.estimate import benchmark_estimates, measured
from judgebench.pipeline.judges import (
    build_judge,
    judge_models,
    judge_setup,
    prompt_file,
    questions_for_panel,
    try_before_loading,
)
from judgebench.pipeline.labels import labels_beside, labels_setup
from judgebench.pipeline.lineup import build_lineup
from judgebench.pipeline.paper import arena_agreement, tables_of_the_paper
from judgebench.pipeline.prepare import prepare_recorded
from judgebench.pipeline.publish import publish
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings
from judgebench.pipeline.task import Task
from judgebench.pipeline.workload import Workload, load_workload
from judgebench.records import HUMAN, Answer, Judgment, Question, Setup, first_samples, on_first_samples
from judgebench.report.result import Measured, RunResult, Section
from judgebench.tasks.audit import card
from judgebench.tasks.audit.contests import written_pairs
from judgebench.tasks.audit.criteria import audit_rubric
from judgebench.tasks.audit.lab import AuditSettings, Findings, Lab
from judgebench.tasks.audit.self_enhancement import check_own_models


class Audit(Task):
    Options = AuditSettings

    def execute(self, run: Run) -> RunResult:
        settings = run.settings
        if settings.judge.mode_class.marks_points and not settings.judgments:
            return audit_rubric(run)
        workload, lab, subjects = _recorded(run) if settings.judgments else _live(run)
        names = [audited.name if len(subjects) == 1 else f"{audited.name} ({audited.mode})" for audited in subjects]
        probed = {name: card.run_probes(lab, subject) for name, subject in zip(names, subjects, strict=True)}
        findings = [probe_findings for by_probe in probed.values() for probe_findings in by_probe.values()]
        result = _measured(workload, lab, subjects, findings, settings)
        statuses = {
            name: {probe: card.probe_status(probe_findings) or "not run" for probe, probe_findings in by_probe.items()}
            for name, by_probe in probed.items()
        }
        section = Section(
            lead=[*(line for audited in probed.items() for line in card.verdict(*audited, lab.say)), *lab.caveats],
            tables=[
                *(card.report_card(*audited, lab.say) for audited in probed.items()),
                *tables_of_the_paper(result, settings),
            ],
            examples=[example for probe_findings in findings for example in probe_findings.examples],
            details={"audit": statuses},
        )
        name = worded("name_of_audit", judges=", ".join(statuses), language=workload.language)
        return publish(run, name, result, section)


def _measured(
    workload: Workload, lab: Lab, subjects: Sequence[Rater], findings: Sequence[Findings], settings: RunSettings
) -> Measured:
    judged = list(lab.real_judgments.values())
    evidence = workload.evidence(
        lab.answers,
        judgments=[*judged, *(j for j in lab.recorded if j.person or not lab.panel)],
        probe_judgments=lab.probe_judgments,
        rater=subjects[0].name if len(subjects) == 1 else None,
        mode=subjects[0].mode if len(subjects) == 1 else None,
    )
    subject_rows = [row for row in (*judged, *lab.probe_judgments) if row.rater == subjects[0].name]
    of_judges = workload.benchmark if workload.benchmark and not workload.benchmark.about_models else None
    estimates = [
        *(estimate for probe_findings in findings for estimate in probe_findings.estimates),
        *agreement_estimates(raters_of(evidence.judgments), answer_styles(lab.answers), lab.estimator),
        *answer_health(lab.answers, lab.estimator),
        *call_failures(subject_rows, subjects[0].by, lab.estimator),
        *benchmark_estimates(evidence, of_judges, settings),
        *arena_agreement(settings),
    ]
    # People's own rates come with each judge's.
    unique = {(e.name, frozenset(e.by.items())): e for e in estimates}.values()
    leading = [*(of_judges.headline if of_judges else ()), POSITION_CONSISTENCY]
    return measured(evidence, unique, leading, of_judges.figures if of_judges else ())


def _recorded(run: Run) -> tuple[Workload, Lab, list[Rater]]:
    workload, recorded = prepare_recorded(run, run.settings)
    lab = _lab(run, workload, workload.questions, workload.answers, recorded.judgments)
    subjects = [rater for rater in lab.recorded_raters if rater.name != HUMAN]
    if not subjects:
        raise InputError(worded("no_judge_to_audit"))
    check_own_models(lab, Rater("", "pairwise", lab.recorded))
    judge = Setup(judge=subjects[0].name, mode=subjects[0].mode) if len(subjects) == 1 else Setup()
    run.begin(judge | workload.setup() | labels_setup(lab.recorded), lab.settings.model_dump())
    return workload, lab, subjects


def _live(run: Run) -> tuple[Workload, Lab, list[Rater]]:
    options = run.options(AuditSettings)
    settings = _with_default_inputs(run.settings, options)
    workload = load_workload(settings)
    run.set_language(workload.language)
    panel = build_judge(run, workload, settings.judge.for_pairs())
    votes = labels_beside(panel, settings, workload)
    lab = _lab(
        run,
        workload,
        questions_for_panel(panel, run, workload),
        workload.answers,
        votes.judgments,
    )
    lab.panel, subject = panel, Rater(panel.name, panel.mode.name, [])
    if not settings.judge.compares:
        _keep_grading_mode(lab, settings, workload)
    if rewriter := options.rewriter:
        writer = (judge_models(settings)[0] if isinstance(rewriter, str) else rewriter).require_writing()
        lab.rewriter = panel.judges[0].model if isinstance(rewriter, str) else run.model(writer)
    setup = judge_setup(panel) | workload.setup() | labels_setup(lab.recorded)
    lineup = None
    if _generates(settings, options):
        chosen = settings.baseline.backend != RELEASED or "model@baseline" in settings.invocation.overrides
        baseline = settings.baseline if chosen else settings.model
        lineup = build_lineup(run, workload, needs_opponent=True, baseline=baseline)
        try_before_loading(panel, run, lineup.loads_weights)
        setup |= lineup.setup(settings)
    else:
        check_own_models(lab, subject)
    files = filter(None, (options.math_pairs, options.factual_pairs))
    own_pairs = [[*map(case_identity, written_pairs(lab, "", "", file))] for file in files]
    run.begin(setup, [options.model_dump(), own_pairs, [(a.model, a.text) for a in workload.answers]])
    if lineup:
        lab.answers = answer(run, lineup, workload.questions)
        check_own_models(lab, subject)
    lab.recorded = on_first_samples(without_stale_labels(lab.recorded, lab.answers, votes.answers), lab.answers)
    if len(first := first_samples(lab.answers)) < len(lab.answers):
        note("first_sample_audited")
        lab.answers = first
    return workload, lab, [subject]


def _keep_grading_mode(lab: Lab, settings: RunSettings, workload: Workload) -> None:
    """Keeps a grading mode for the stability probe, and says on the card what was not audited.

    The other probes compare pairs, which such a mode cannot do. The default mode needs neither.
    """
    judge = settings.judge
    if judge.mode == JudgeSettings().mode and judge.scale is None:
        return
    grades = judge.mode_class.kind == "grade"
    if grades:
        lab.grading = PromptSet(judge, workload.language, prompt_file(judge, workload))
    lab.caveats.append(lab.say("mode_only_in_stability" if grades else "mode_not_audited", mode=judge.mode_class.name))


def _generates(settings: RunSettings, options: AuditSettings) -> bool:
    return not settings.answers and (options.answers_from == "model" or "model" in settings.invocation.overrides)


def _with_default_inputs(settings: RunSettings, options: AuditSettings) -> RunSettings:
    """Defaults the inputs to the benchmark's released answers, and people's votes on them."""
    if (
        settings.answers
        or settings.questions
        or settings.question
        or _generates(settings, options)
        or not settings.benchmark.released_models
    ):
        return settings
    votes = settings.votes or ((RELEASED,) if settings.benchmark.votes else ())
    return settings.model_copy(update={"answers": (RELEASED,), "votes": votes})


def _lab(
    run: Run, workload: Workload, questions: Sequence[Question], answers: Sequence[Answer], recorded: Sequence[Judgment]
) -> Lab:
    settings, options = run.settings, run.options(AuditSettings)
    return Lab(
        settings=options,
        items=min(options.items, settings.limit or options.items),
        language=options.pairs_language or main_language(question.turns[0] for question in questions),
        files=settings.files,
        say=Phrases(workload.shown_language),
        estimator=Estimator(settings.seed),
        questions=questions,
        answers=answers,
        recorded=recorded,
        caller=run.caller,
    )
