some_pairs_judged: "{rater} が判定したのは{pairs}組のうち{count}組で、正解率はその範囲での値です。"
missing_verdicts_count: "{count}組で {rater} の判定が欠けています。JudgeBench の規則に従い、欠けた判定は引き分けとして judge_accuracy に含めます。"
