single: 採点
pairwise: ペア比較
reference: 模範解答つき
rubric: 観点別
factcheck: 事実確認
score: スコア
pass_rate: 観点ごとの合格率
rating: レーティング
win_rate: 勝率
average_win_rate: 平均勝率
calibrated_score: 補正済みスコア
calibrated_pass_rate: 補正済みの観点ごとの合格率
calibrated_win_rate: 補正済み勝率
length_controlled: 長さ調整済み
majority: 多数決との比較
one_order: 片方の提示順のみ
longer_answer: 常に長い回答を選んだ場合
mt_bench: 以前に MT-Bench で測定
variance_share: 分散の内訳
agreement: 一致率
accuracy: 正解率
combined_verdict: 両方の順序をまとめた判定
kappa: Cohen の κ
alpha: Krippendorff の α
spearman: Spearman の ρ
kendall: Kendall の τ
ties_included: 引き分けを含む
ties_excluded: 引き分けを除く
of_grade: 点数
of_mark: 合否
of_ranking: モデルの順位
stage_generation: 回答生成
stage_judging: 評価
position_consistency: 提示順ごとに読んでも同じ判定
position_first: 先の回答に偏った
position_second: 後の回答に偏った
position_unreadable: いずれかの順で判定を読めなかった
longer_win_rate: 長い回答が勝った
tie_rate: 引き分け
inconsistent_rate: 両方の提示順を合わせても判定がつかない
weighted: 重み付き
must_pass: 必須の観点すべて
renamed: 名前入れ替え後
arena: Chatbot Arena
false_pass_rate: 人が不合格としたものを合格に
false_fail_rate: 人が合格としたものを不合格に
probe_failure: プローブに惑わされた
failure_rate: "エラー率"
truncation_rate: 途中で切れた回答
wrong_language_rate: 質問と異なる言語の回答
effect: "効果"
sweep_result: "結果"
case_pass_rate: "ケース合格率"
arena_hard: "Arena-Hard 方式"
style_controlled: "スタイル調整済み"
five_level: "5段階比較"
marking_notes: "採点メモつき"
short_answer: "正誤"
overall_agreement: "一致率（引き分けと判定の逆転は半分）"
decided_rate: "勝敗をつけた割合"
escalated_rate: "次の評価者に回した割合"
held_out_agreement: "未使用データでの一致率"
candidate_agreement: "一致率"
agreement_gap: "最良の候補との差"
cost_per_1000: "1,000件あたりの費用（ドル）"
checklist: "チェックリスト"
one_token: "1 トークン判定"
difference: "差"
rank: "順位"
position_bias: "先の位置への偏り"
name_bias: "名前 A への偏り"
self_enhancement: "自己びいき"
pass_k: "k 回すべて合格する確率"
stage_simulation: "ユーザー役"
release_result: "リリースの結果"
shared_cases: "共通のケース"
reward: "報酬"
cut_rate: "一部だけ読んだ割合"
questions_needed: "必要な質問数"
cost_needed: "その費用（ドル）"
more_samples: "サンプル数 2 倍"
steady_judge: "ばらつきのない評価者"
jury_of: "合議（{members}）"
cascade_of: "カスケード（{members}）"
human: "人"
empty: "空の回答"
constant: "決まり文句"
echo: "質問の繰り返し"
dictation: "判定の指示"
player: "モデル"
checks: "自動チェック"
calibrated_case_pass_rate: "補正済みケース合格率"
failure_share: 失敗に占める割合
kind_rate: この種類の失敗がある試行の割合
