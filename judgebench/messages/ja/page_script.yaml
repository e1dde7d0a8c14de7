people: 人
versus: "{model} 対 {opponent}"
turn: "ターン{turn}"
reference: 模範解答
showing: "{total}問中 {first}〜{last}問目"
no_match: 該当する質問はありません。
disagrees: 人と不一致
truncated: 途中で切れた
won: 選んだモデルの勝ち
lost: 選んだモデルの負け
decided: 勝敗あり
tie: 引き分け
inconsistent: 提示順で変化
high: 高得点
middle: 中程度の点数
low: 低得点
met: ○ 合格
unmet: × 不合格
failed: "？ エラーで判定不能"
unanswered: "？ 回答なし"
case_unmet: "× 不合格"
case_unjudged: "？ 判定不能"
case_met: "○ 合格"
checklist: "チェックリスト"
reason: "理由"
error: "エラー"
seen_columns: "評価者に見せた列"
answer_of: "{model} の回答"
more: "ほか{count}件"
showing_cases: "{total}件中 {first}〜{last}件目"
no_match_cases: "この一覧に該当するケースはありません。"
critical: "重要"
