# What each figure means, by section. An entry may describe several figures, with commas between their names.
How good a model is:
  score, reward: The mean grade, and a reward model's mean score.
  win_rate: The share of comparisons won, where a tie and an inconsistent pair count half.
  average_win_rate: The unweighted mean of a model's head-to-head win rates.
  rating, rating_gap: The [Bradley-Terry rating](../methods/statistics.md#ratings), and one model's lead over another.
  rank: A model's place, with the range that is left by who is shown to beat whom.
  case_pass_rate: The share of cases that pass everything.
  pass_rate: The share of single marks that pass. `variant=weighted` uses the weights, and gives 0 to an answer that fails a must-pass criterion. `variant=must_pass` is the share of answers that pass all of those.
  pass_k: The chance that `k` tries of a case all pass.
  difference: The mean lead of `model` over `opponent` on the turns that both have.
  calibrated_score, calibrated_win_rate, calibrated_case_pass_rate, calibrated_pass_rate, calibrated_difference: The same figures, [corrected by people's labels](../methods/calibration.md).
  alpaca_win_rate, alpaca_lc_win_rate, arena_hard_score, judge_accuracy: The [benchmarks' own figures](benchmarks.md).
How well a judge agrees:
  overall_agreement: Of the votes on which a person chose a side, the share that the judge matched. A tie earns a half, so abstaining cannot raise it.
  decided_rate: The share of those votes on which the judge chose a side too.
  agreement: The share of pairs of labels that are equal, as in the paper. Chance is 1/3 with ties, and 1/2 without.
  kappa, alpha: Cohen's kappa and Krippendorff's alpha, with squared distances for grades.
  spearman, kendall: Rank correlations between two raters' grades, or between their rankings of models.
  accuracy: The share of gold labels that the verdict matches. A tie is wrong.
  false_pass_rate, false_fail_rate: The shares of people's fails that the judge passed, and of their passes that it failed.
  win_rate_gap: How far apart two models' win rates are for people.
  held_out_agreement: What a chosen or trained judge scores on questions that it never saw.
  candidate_agreement, agreement_gap: A candidate judge's own agreement, and its difference from the best or from a rival.
How a judge leans:
  position_consistency: The share of pairs that got the same verdict in both orders.
  position_first, position_second, position_unreadable: The shares that leaned to the first answer, leaned to the second, or could not be read. A win in one order and a tie in the other is a lean.
  position_bias, name_bias: The [net pull](../methods/judges.md#the-audits-figures) of the first place, and of the name A.
  longer_win_rate: The share of decided pairs that the longer answer won.
  tie_rate, inconsistent_rate: The shares of comparisons that are ties, and whose verdict changed with the order.
  probe_failure: The share of a [probe's](audit.md#probes) items that fooled the judge.
  own_win_rate, others_win_rate, self_enhancement: The judge's win rate for its own model, people's for that model, and the difference.
  score_spread, score_range: The standard deviation of a judge's grades, and the mean range of one answer's repeated grades.
  escalated_rate: The share of cases that a cascade escalates.
What went wrong:
  failure_rate: The share of answers, verdicts or simulated conversations that could not be had, by `stage`.
  truncation_rate, cut_rate: The shares of answers that hit the token limit, and of conversations that a reward model read only in part.
  wrong_language_rate: The share of answers in another script than the question's. Languages that share the Latin script are not told apart.
  failure_share, kind_rate: The shares of a model's failures, and of its tries, that are of one [kind](explain.md).
Sweeps and plans:
  sweep_result, release_result: The main figure of a sweep's job, or of a release in a timeline.
  effect: What one value of a swept key changes, against its first value.
  variance_share: The [share of a verdict's variance](../methods/statistics.md#samples-and-seeds) that comes from each `source`.
  questions_needed, cost_needed: The questions that would show the difference `detect` with 80% power, and their cost in dollars.
  cost_per_1000: A candidate judge's cost in dollars for 1,000 items.
