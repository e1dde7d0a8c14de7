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
counts: "n={n:,} · {questions:# question|# questions}"
failed: "{count:# error|# errors}"
bounds: "could be {low} to {high}"
chance: "chance {rate}"
no_interval: no interval
bars_show: "Bars: {name}."
key: "Intervals are 95%. ~ and a dashed bar mark a rough one, from under 30 questions; a hollow point has none."
rank_key: "A range under a rank gives the places that the model could hold."
chance_key: The orange mark is the agreement that raters who pick at random would reach.
more_figures: "{count:# more figure|# more figures}"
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
change_in: "Change in {name}"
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
cases_capped: "To stay small, this list leaves out {unmet:# case that fails|# cases that fail}, {unjudged:,} not judged and {met:,} that pass. The counts and figures cover them all, as does judgments.jsonl beside this page."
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

# Titles
title: "{answer}."
title_doubted: "{answer}, but the judge is unreliable."
title_beats: "{model} beats {opponent}"
title_level: "Cannot tell {model} and {opponent} apart"
title_best: "{model} is the best of {count} models"
title_tied: "{tied} of {count} models are tied for best"
title_cases: "{model} passes {passed:,} of {count:# case|# cases}"
title_score: "{model} scores {value} out of {top}"
title_figure: "{figure} of {model}: {value}"
title_sweep_winner: "{model} wins the sweep."
title_sweep_best_against: "{model} does best against {opponent}."
title_sweep_tied: "The sweep has no single winner."
more_findings: "{count:# more finding|# more findings}"
orders_pooled: "This judge's verdict adds up its probabilities from both orders. So the orders can differ when each is read alone, and still give a winner together."

# Automatic checks
checked_value: "{check}: {value}"
check_max_length: "Maximum length"
check_contains: "Must contain"
check_not_contains: "Must not contain"
check_equals: "Must equal"
check_regex: "Must match a pattern"
check_json: "Must be JSON"
check_max_latency_ms: "Maximum latency (ms)"
check_python: "Python function"
check_tool_calls: "Expected tool calls"
check_forbidden_tools: "Forbidden tools"
check_max_tool_calls: "Maximum tool calls"
check_is_true: "Column must be true"

# About this run
about_task: "Task"
about_name: "Name"
about_status: "Status"
about_version: "Version"
about_seed: "Seed"
about_fingerprint: "Fingerprint"
about_model: "Model"
about_models: "Models"
about_baseline: "Baseline"
about_base: "Base model"
about_model_traits: "Model's settings"
about_generation: "Generation"
about_generation_seed: "Generation seed"
about_generation_samples: "Samples for each question"
about_asked_afresh: "Asked afresh"
about_judge: "Judge"
about_mode: "Mode"
about_judge_traits: "Judge's settings"
about_user_model: "Model that plays the user"
about_user_traits: "Simulated user's settings"
about_benchmark: "Benchmark"
about_language: "Language"
about_ui_language: "Display language"
about_people: "People"
about_answers_hash: "Hash of the answers"
about_prompts_hash: "Hash of the prompts"
about_questions_hash: "Hash of the questions"
about_openings_hash: "Hash of the first messages"
about_labels_hash: "Hash of the labels"
about_sweep: "Sweep"
about_part_of: "Part of the sweep"
about_varied: "Swept key"
about_gate: "Gate"
about_verdict: "Verdict"
about_margin: "Margin"
about_as_published: "Run as published"
about_expected_columns: "Columns of expected values"
about_questions_needed: "Questions needed"
about_cascade: "Cascade"
about_threshold: "threshold"
about_last_alone_usd: "last judge alone (dollars)"
about_saved_usd: "saved (dollars)"
about_usage: "Usage"
about_calls: "calls"
about_cached_calls: "cached calls"
about_estimated_calls: "calls with estimated tokens"
about_prompt_tokens: "input tokens"
about_completion_tokens: "output tokens"
about_cost_usd: "cost (dollars)"
about_weights: "weights"
about_server: "server"
about_prompts: "prompts"
about_references: "references"
about_temperature: "temperature"
about_system_prompt: "system prompt"
about_prices: "Prices"
about_sent_to: "Text was sent to"
value_true: "yes"
value_false: "no"
value_started: "started"
value_finished: "finished"
value_failed: "failed"
value_passed: "passed"
value_incomplete: "incomplete"
value_undecided: "undecided"
value_better: "better"
value_worse: "worse"
value_cannot_tell: "cannot tell"
