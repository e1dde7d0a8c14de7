"""task=evaluate: answer, judge, estimate."""

from judgebench.data.judgments.mark_rows import fit_marks
from judgebench.data.labelling.stale_labels import without_stale_labels
from judgebench.errors import InputError
from judgebench.judging.cases import pair_cases, pairings, sampled, single_cases, voted_on
from judgebench.messages import worded
from judgebench.pipeline import judge_setup, track_record
from judgebench.pipeline.estimates import add_estimates
from judgebench.pipeline.gating import apply_gate
from judgebench.pipeline.labels import labels_beside, labels_identity
from judgebench.pipeline.lineup import build_lineup
from judgebench.pipeline.published import add_leaderboard, live_differences, say_what_differs
from judgebench.pipeline.run import Run
from judgebench.pipeline.workload import Workload, load_workload
from judgebench.report.result import RunResult
from judgebench.report.text.terminal import print_transcript
from judgebench.tasks.compare.floors import check_gate


def execute(run: Run) -> RunResult:
    return evaluate(run, load_workload(run.settings))


def evaluate(run: Run, workload: Workload) -> RunResult:
    settings = run.settings
    pairwise = settings.judge.compares
    run.speak(workload.language)
    judge = judge_setup.build_judge(run, workload, settings.judge)
    lineup = build_lineup(run, workload, needs_opponent=pairwise)
    against = settings.judge.against or lineup.baseline
    pairs = pairings(lineup.names, against) if pairwise else []
    if settings.judgments:
        raise InputError(worded("evaluate_makes_judgments"))
    if settings.judge.pairs == "voted" and not settings.votes:
        raise InputError(worded("voted_needs_votes"))
    votes = labels_beside(judge, settings, workload)
    questions = judge_setup.questions_for(judge.prompts, run, workload, lineup.extras)
    check_gate(settings.gate, judge.mode.kind, judge.mode.scale, workload.questions)
    say_what_differs(differences := live_differences(judge, workload, against), workload)
    judge_setup.try_before_loading(judge, run, lineup.loads_weights)
    identity = (
        lineup.identity(run)
        | judge_setup.judge_identity(judge)
        | workload.identity()
        | labels_identity(votes.judgments)
    )
    run.begin(
        identity,
        [
            pairs,
            settings.judge.pairs,
            settings.judge.max_pairs,
            [player.traits for player in lineup.players],
            [q.references for q in questions],
        ],
    )

    answers = lineup.answers(run, workload)
    labels = without_stale_labels(votes.judgments, answers, votes.answers)
    cases = pair_cases(questions, answers, pairs) if pairwise else single_cases(questions, answers)
    if settings.judge.pairs == "voted":
        cases = voted_on(cases, labels)
    if not cases:
        raise InputError(worded("nothing_to_judge"))
    if pairwise:
        cases = sampled(cases, settings.judge.max_pairs, settings.seed)
    judgments = fit_marks(judge.rate(cases, run.caller) + labels)

    result = workload.result(answers, lineup.model)
    result.judgments, result.rater = judgments, judge.name
    result.info |= judge.record()
    add_estimates(result, workload.benchmark, settings, against)
    if not settings.dry_run:
        add_leaderboard(result, workload, differences)
    if run.saved:
        track_record.consult(judge, result, settings)
    if settings.question:
        print_transcript(result, run.console)
    error = apply_gate(result, settings, lineup.baseline)
    run.finish(
        result,
        worded(
            "name_of_evaluation", title=lineup.title, name=judge.mode.name, name2=judge.name, language=workload.language
        ),
    )
    if error:
        raise error
    return result
