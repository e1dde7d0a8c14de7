some_pairs_judged: "{rater} judged {count} of the {pairs} pairs, and its accuracy is of those alone."
missing_verdicts_count: "{count} pair(s) lack a verdict of {rater}. By JudgeBench's rule they stay in judge_accuracy, where a missing verdict counts as a tie."
