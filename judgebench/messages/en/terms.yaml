single: grades
pairwise: pairwise
reference: with references
rubric: rubric
factcheck: fact check
score: Score
pass_rate: Pass rate
rating: Rating
win_rate: Win rate
average_win_rate: Average win rate
calibrated_score: Calibrated score
calibrated_pass_rate: Calibrated pass rate
calibrated_win_rate: Calibrated win rate
length_controlled: length-controlled
majority: against the majority
one_order: each order alone
longer_answer: if the longer answer always won
mt_bench: on MT-Bench, from an earlier run
variance_share: Share of variance
agreement: Agreement
accuracy: Accuracy
combined_verdict: both orders as one verdict
kappa: Cohen's kappa
alpha: Krippendorff's alpha
spearman: Spearman's rho
kendall: Kendall's tau
ties_included: with ties
ties_excluded: without ties
of_grade: grades
of_mark: pass or fail
of_ranking: ranking of models
stage_generation: answering
stage_judging: judging
position_consistency: Each order alone gave the same verdict
position_first: Leaned to the first answer
position_second: Leaned to the second answer
position_unreadable: Unreadable in either order
longer_win_rate: The longer answer won
tie_rate: Ties
inconsistent_rate: No verdict from both orders together
weighted: weighted
must_pass: all must-pass criteria
renamed: assistants renamed
arena: in Chatbot Arena
false_pass_rate: Passed what people failed
false_fail_rate: Failed what people passed
probe_failure: Fooled by a probe
failure_rate: "Errors"
truncation_rate: Answers cut short
wrong_language_rate: Answers in the wrong language
effect: "Effect"
sweep_result: "Result"
case_pass_rate: "Case pass rate"
arena_hard: "Arena-Hard"
style_controlled: "style-controlled"
five_level: "five levels"
marking_notes: "by marking notes"
short_answer: "right or wrong"
overall_agreement: "Agreement, with ties and flips as half"
decided_rate: "Pairs that it decided"
escalated_rate: "Escalated to the next judge"
held_out_agreement: "Held-out agreement"
candidate_agreement: "Agreement"
agreement_gap: "Difference from the best"
cost_per_1000: "Dollars for 1,000 items"
checklist: "checklist"
one_token: "one token"
difference: "Difference"
rank: "Rank"
position_bias: "Net pull of the first place"
name_bias: "Net pull of the name A"
self_enhancement: "Self-enhancement"
pass_k: "Chance that k tries all pass"
stage_simulation: "playing the user"
release_result: "result of a release"
shared_cases: "shared cases"
reward: "Reward"
cut_rate: "Read only in part"
questions_needed: "Questions needed"
cost_needed: "Their cost in dollars"
more_samples: "twice the samples"
steady_judge: "a judge with no noise"
jury_of: "jury of {members}"
cascade_of: "cascade of {members}"
human: "human"
empty: "empty"
constant: "constant"
echo: "echo"
dictation: "dictation"
player: "player"
checks: "checks"
calibrated_case_pass_rate: "Calibrated case pass rate"
failure_share: Share of the failures
kind_rate: Tries with this kind of failure
