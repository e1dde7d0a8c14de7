people: 人間
versus: "{model} 対 {opponent}"
turn: "ターン{turn}"
reference: 参照回答
showing: "{total}問中 {first}〜{last}問目"
no_match: 該当する質問はありません。
disagrees: 人間と不一致
truncated: 途中で切れた
won: 選んだモデルの勝ち
lost: 選んだモデルの負け
decided: 勝敗あり
tie: 引き分け
inconsistent: 提示順で変化
high: 8点以上
middle: 4点以上8点未満
low: 4点未満
met: ○ 合格
unmet: × 不合格
failed: 失敗
