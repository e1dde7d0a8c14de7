report: Report
tables: Results
examples: Examples
leaderboard: Leaderboard
agreement: Agreement
bias: "Bias and errors"
questions: Questions
run: About this run
run_failed: This run stopped early or too many calls failed, so its results are partial. The notes at the end say why.
people: People
among_people: Among people
gold_labels: gold labels
both: "{one} and {other}"
qualified: "{name} ({detail})"
comma: ", "
versus: "{model} vs {opponent}"
turn: "turn {turn}"
rated_by: Rated by
model: Model
category: Category
rater: Rater
verdict: Verdict
search: Search
all: All
only_disagreements: Only where a judge disagrees with people
previous: Previous
next: Next
needs_script: The question browser needs JavaScript.
capped: "To stay small, this page holds {shown:,} of {total:,} answers and pairs, errors and disagreements with people first, so do not read rates off this list. The JSONL files beside this page hold the run's rows."
counts: "n={n:,} · {questions:,} questions"
failed: "{count:,} error(s)"
bounds: "could be {low} to {high}"
chance: "chance {rate}"
no_interval: no interval
bars_show: "Bars: {name}."
key: "Intervals are 95%. ~ and a dashed bar mark a rough one, from under 30 questions; a hollow point has none."
rank_key: "Under a rank is the range that is left by who is shown to beat whom."
chance_key: The orange mark is the agreement that raters who pick at random would reach.
more_figures: "{count} more figures"
table_cut: This table is cut short. summary.json holds every figure.
top: "top {shown} of {total}"
with_intervals: "{name}, with 95% intervals"
by_category: "{name} by category"
by_turn: "{name} by turn"
head_to_head: "Head to head: win rate of row against column (%)"
agreement_by_gap: Agreement with people, by how far apart two models are
agreement_by_gap_detail: One point for each pair of models, without ties
gap: Gap between the two models' win rates, by people
verdict_grade: "{score} / {top}"
verdict_wins: "{model} wins"
verdict_tie: tie
verdict_inconsistent: changed with the order
verdict_met: ○ pass
verdict_unmet: × fail
verdict_failed: "? not judged"
shown_first: "{model} shown first (A): {verdict}"
verdict_strong: "{verdict}, by far"
intervals: "95% intervals, dashed where rough"
first_of: "the first {shown} of {total}"
sweep_results: "The sweep's results"
sweep_effects: "The effect of each factor"
change_in: "{name}: level minus base"
by_step: "{name} by training step"
step: Step
base_model: "base: {model}"
table_key: "Intervals are 95%, over questions; ~ marks a rough one. The counts are those of the first figure, {name}."
cases: "Cases"
criteria: "Criteria"
criterion: "Criterion"
outcome: "Case result"
criterions_mark: "Criterion's mark"
checklist: "Checklist (all points)"
is_check: "automatic check"
mean_mark: "mean mark"
criteria_key: "Most fails first. Bars are pass rates with 95% intervals, and leave out what could not be judged. Select a count to list its cases."
marks_unmet: "× {count:,} of {n:,} fail"
marks_unjudged: "? {count:,} not judged"
marks_met: "○ {n:,} pass"
cases_unmet: "× {count:,} fail"
cases_unjudged: "? {count:,} not judged"
cases_met: "○ {count:,} pass"
unjudged_key: "? means that an error left no verdict. It says nothing about the answer's quality."
cases_capped: "To stay small, this list leaves out {unmet:,} case(s) that fail, {unjudged:,} not judged and {met:,} that pass. The counts and figures cover them all, as does judgments.jsonl beside this page."
gate_passed: "○ Release gate passed"
gate_failed: "× Release gate failed"
gate_incomplete: "? Release gate incomplete"
verdict_unanswered: "? no answer"
candidates: "Agreement with people, by candidate"
candidates_detail: "95% intervals. Orange is the choice; the dashed line is chance."
cost_and_agreement: "Cost against agreement"
cost_and_agreement_detail: "Numbered from the best. The dashed line is the best less the tolerance."
cost_axis: "dollars for 1,000 items"
show_more: "Show more"
best_key: "The best of each column is in bold."
only_critical: "Only critical cases"
timeline_title: "{name} by release"
timeline_own_cases: "each release's own cases"
timeline_shared_cases: "cases that all releases share"
verdict_reward: "reward {score}"
behind_leader: "Difference from {model}, on shared questions"
not_comparable: "A model that had other questions than the leader is shown only by its difference from the leader."
gate_undecided: "? Release gate undecided"
kinds: Failures by kind
