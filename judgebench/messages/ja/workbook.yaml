prefix: '[判定]'
answer: 回答
verdict: 総合
turn_verdict: このターン
reason: 理由
reason_for: '{name}の理由'
point: 確認項目
point_reason: "「{point}」\n{reason}"
unjudged: 判定不能
not_run: 未実施
no_answer: '（回答なし: {error}）'
turn: 'ターン{number}: '
sample: 'サンプル{number}: '
summary: 判定サマリー
findings: 結果の要点
all_cases: 全ケース
by_category: カテゴリ別
by_criterion: 共通観点別
cases: ケース数
notes: 注記
key: すべてのターンとサンプルで全項目を満たしたケースが ○、一つでも満たさないケースが × です。「判定不能」は、不合格の項目はないものの、回答または判定が得られなかったケースです。
