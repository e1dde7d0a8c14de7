# What each figure means, by section. Ranges and directions come from the code.
How good a model is:
  score: The mean grade, on the run's scale.
  reward: The mean score of a reward model. It has no scale, so failures give it no `bounds`.
  win_rate: The share of comparisons won, where a tie and an inconsistent pair count half. By `opponent`, it is the head-to-head matrix.
  average_win_rate: The unweighted mean of a model's head-to-head win rates.
  rating: The [Bradley-Terry rating](../methods/statistics.md#ratings).
  rating_gap: A model's lead in rating over each lower one. Past 12 models, it is given only for neighbours and for the leader.
  rank: Its place by rating or by score, with the range that is left by who is shown to beat whom.
  case_pass_rate: The share of cases that pass everything.
  pass_rate: "The share of criteria or fact checks passed. With `variant=weighted`, it is the mean over answers of the passed share of the weight, where an answer that fails a must-pass criterion counts 0. With `variant=must_pass`, it is the share of answers that pass all of those."
  pass_k: The chance that `k` tries of a case all pass.
  difference: The mean of `model` less `opponent` over the turns that both have, with a `p_value`. Past 12 models, it is given only for neighbours in the ranking.
  calibrated_score: The score, [corrected by people's labels](../methods/calibration.md).
  calibrated_win_rate: The win rate, corrected likewise.
  calibrated_case_pass_rate: The share of cases that pass everything, corrected likewise.
  calibrated_pass_rate: The share of single marks that pass, corrected likewise.
  calibrated_difference: The difference, corrected likewise.
A benchmark's own:
  alpaca_win_rate: AlpacaEval's mean chance that the model's answer is the better one.
  alpaca_lc_win_rate: The same, as [predicted for answers as long as the baseline's](../methods/published.md#alpacaeval-2).
  arena_hard_score: Arena-Hard's [weighted mean over games](../methods/published.md#arena-hard).
  judge_accuracy: The share of JudgeBench's pairs that the judge gets right, [as its paper counts](../methods/published.md#judgebench).
How well a judge agrees:
  overall_agreement: Of the votes on which a person chose a side, the share that the judge matched. Its tie or inconsistent verdict earns a half, so abstaining cannot raise this, and `chance` is 1/2.
  decided_rate: The share of those votes on which the judge chose a side too. The paper's figure without ties covers only these.
  agreement: The share of pairs of labels that are equal, as in the paper. `chance` is 1/3 with ties. With `ties=excluded` neither vote may be a tie, and it is 1/2. Grades are rounded first, and marks are pass or fail.
  kappa: Cohen's kappa, with quadratic weights for grades. Among people, each pair counts in both orders.
  alpha: Krippendorff's alpha, nominal for votes and interval for grades. For a judge and people, each pair of labels is a unit.
  spearman: Spearman's rho between grades (`of=grade`), or between two raters' figures for three or more shared models (`of=ranking`). It has 400 resamples.
  kendall: Kendall's tau-b, likewise.
  accuracy: The share of gold labels that the verdict matches. A tie or an inconsistent verdict is wrong.
  false_pass_rate: Of the marks that people failed, the share that the judge passed.
  false_fail_rate: Of the marks that people passed, the share that the judge failed.
  win_rate_gap: How far apart two models are for people, as the distance between their two head-to-head win rates. `agreement` by model and opponent goes with it.
  held_out_agreement: What a chosen or trained judge scores on questions that it never saw. This is the one to quote.
  candidate_agreement: Each candidate's own agreement in `task=select`. The highest of many is flattered by luck.
  agreement_gap: A candidate's paired difference from the best, or with `variant`, the judge's lead over that rival.
How a judge leans:
  position_consistency: The share of all pairs put to the judge that got the same verdict in both orders.
  position_first: The share that leaned to the first answer. A win in one order and a tie in the other leans to that position.
  position_second: The share that leaned to the second answer.
  position_unreadable: The share with an unreadable verdict in either order.
  position_bias: The [net pull](../methods/judges.md#the-audits-figures) of the first place.
  name_bias: The net pull of the name A.
  longer_win_rate: The share of decided pairs of unequal length that the longer answer won.
  tie_rate: The share of comparisons that are ties.
  inconsistent_rate: The share of comparisons whose verdict changed with the order.
  failure_share: The share of a model's failures that are of a [kind](explain.md).
  kind_rate: The share of a model's judged tries that have a failure of a kind. Models are compared by this.
  probe_failure: The share of a [probe's](audit.md#probes) items that fooled the judge.
  self_enhancement: How much more the judge [favours its own model](../methods/judges.md#the-audits-figures) than people do.
  own_win_rate: The judge's win rate for its own model, on the comparisons that people also rated.
  others_win_rate: People's win rate for that model, on the same comparisons.
  score_spread: The standard deviation of a judge's grades.
  score_range: The mean range of the grades that one answer gets when it is graded again.
  escalated_rate: The share of cases that a cascade passes on.
  cut_rate: The share of verdicts for which a reward model read only a part of the conversation.
What went wrong:
  failure_rate: By `stage`, the share of a model's answers that failed, of its answers or pairs that reached the judge and got no verdict, or of its conversations in which a simulated user failed.
  truncation_rate: The share of answers that were cut at the token limit.
  wrong_language_rate: The share of answers whose prose is in another script than the question's. Code, data, very short answers, and conversations that name a language or ask for a translation are never flagged. Languages that share the Latin script are not told apart.
Sweeps, releases and planning:
  sweep_result: The headline of a sweep's job, by `of` and `set.KEY`.
  effect: What a level of a swept key changes, against its first level.
  release_result: A release's own figure, in a timeline.
  variance_share: The [share of a verdict's variance](../methods/statistics.md#samples-and-seeds) that comes from each `source`.
  questions_needed: The number of questions that would show the difference `detect` four times in five.
  cost_needed: Their cost in dollars.
  cost_per_1000: A candidate judge's cost in dollars for 1,000 items.
