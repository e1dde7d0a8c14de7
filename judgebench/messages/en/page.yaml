report: Report
tables: Results
examples: Examples
leaderboard: Leaderboard
agreement: Agreement
bias: Bias and failures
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
capped: "To stay small, this page holds {shown:,} of {total:,} answers and pairs, failures and disagreements with people first, so do not read rates off this list. The JSONL files beside this page hold the run's rows."
counts: "n={n:,} · {questions:,} questions"
failed: "{count:,} failed"
bounds: "could be {low} to {high}"
chance: "chance {rate}"
no_interval: no interval
bars_show: "Bars: {name}."
key: "Intervals are 95%. ~ and a dashed bar mark a rough one, from under 30 questions; a hollow point has none."
rank_key: Under a rank is the range of ranks that the model could hold.
chance_key: The orange mark is the agreement that raters who pick at random would reach.
more_figures: "{count} more figures"
table_cut: This table is cut short. summary.json holds every figure.
top: "top {shown} of {total}"
with_intervals: "{name}, with 95% intervals"
by_category: "{name} by category"
by_turn: "{name} by turn"
by_criterion: "{name} by criterion"
head_to_head: "Head to head: win rate of row against column (%)"
agreement_by_gap: Agreement with people, by how far apart two models are
agreement_by_gap_detail: One point for each pair of models, without ties
gap: Gap between the two models' win rates, by people
verdict_grade: "{score} / 10"
verdict_wins: "{model} wins"
verdict_tie: tie
verdict_inconsistent: changed with the order
verdict_met: ○ pass
verdict_unmet: × fail
verdict_failed: failed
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
