arena: アリーナ
language_name: 日本語
battle: 対戦
label: ラベル付け
leaderboard: リーダーボード
token: アクセストークン
start: 開始

battle_intro: 自由に質問してください。名前を伏せた 2 つのモデルが回答します。会話は何ターンでも続けられ、投票すると名前が表示されます。会話は保存されます。
prompt: メッセージ
send: 送信
new_battle: 新しい対戦
limits: "{chars:,} 文字まで、1 分あたり {prompts} 通まで。"
side_a: モデル A
side_b: モデル B
choice_a: A が良い
choice_b: B が良い
choice_tie: 引き分け
choice_both_bad: どちらも悪い
truncated: 長さの上限で打ち切られました。
model_failed: このモデルは回答に失敗しました。
no_vote: "このターンは完了しなかったため、投票できません。メッセージは下に残っています。もう一度送るか、新しい対戦を始めてください。"
voted: "あなたの投票：{vote}。A は {a}、B は {b} でした。"
flagged: モデルが自分の名前を明かしたため、この対戦はレーティングに含めません。

label_intro: "項目は無作為な順に、モデル名と評価者の判定を伏せて表示されます。いつやめても構いませんが、難しい項目を飛ばすと偏るため、スキップは必要なときだけにしてください。{overlap} の項目は 2 人で評価します。"
your_name: お名前
progress: "{total} 件中 {labelled} 件が完了、うち {rater} さんは {own} 件"
reference: 模範解答
ask_pairwise: "枠で囲んだ 2 つの回答は、どちらが良いですか。"
ask_single: "枠で囲んだ回答を {low}（最低）から {high}（最高）で採点してください。"
ask_factcheck: "枠で囲んだ回答の記述がすべて正しければ「問題なし」を選んでください。"
ask_rubric: "枠の中を判定してください。欠点を挙げた観点は、その欠点があれば「問題あり」です。"
choice_pass: "○ 問題なし"
choice_fail: "× 問題あり"
submit: 保存
skip: スキップ
undo: 元に戻す
all_done: 評価する項目はもうありません。ありがとうございました。

behind: 最新の投票を集計しています…
battle_ratings: 対戦
battle_counts: "集計した投票は {votes:,} 件、モデルが名乗ったため除外した対戦は {flagged:,} 件です。「どちらも悪い」は引き分けとして数えます。"
judge_and_people: "ラベル付けした実行：{measure}"
label_counts: "評価者は {judge}、ラベルは {labels:,} 件、スキップされたままの項目は {skipped:,} 件です。"
model: モデル
rating: レーティング
win_rate: 勝率
score: スコア
pass_rate: 観点ごとの合格率
judge_alone: 評価者のみ
people_alone: 人のみ
corrected: 人のラベルで補正
agreement: 一致率
kappa: カッパ係数
judge_with_people: 評価者と人
among_people: 人どうし
ties_included: 引き分けを含む
ties_excluded: 引き分けを除く
chance: "偶然なら {value}"
no_interval: 区間なし
failed: "エラー {count} 件"
intervals: 角括弧は 95% 区間です。* は質問が 30 件未満のため目安にとどまる区間です。区間のない数値から優劣は判断できません。

error_token: サイトの管理者から受け取ったアクセストークンを入力してください。
error_too_fast: リクエストが多すぎます。1 分ほど待ってからやり直してください。
error_too_long: メッセージが長すぎます。
error_battle_over: この対戦は終了しています。新しい対戦を始めてください。
error_bad_name: 「human」以外の名前を 40 文字以内で入力してください。
error_not_handed_out: この項目の担当は解除されています。ページを再読み込みしてください。
error_other: リクエストに失敗しました。もう一度お試しください。
serving: "投票は {store} に保存します。Ctrl-C で停止します。サイトのアドレス："
formatted: "Markdown と数式を整形する"
empty_answer: "（モデルの回答は空です。）"
waiting: "このモデルの応答を待っています（{seconds} 秒）。"
model_silent: "このモデルから応答がありません。"
budget_spent: "サイトの予算を使い切ったため、モデルは回答できません。管理者にお知らせください。"
retry: "もう一度送る"
too_long: "このメッセージは {count} 文字です。{most} 文字以内に縮めてから送信してください。"
to_grade: "評価する回答"
to_compare: "{name}：比較する回答"
earlier_answer: "ターン {turn} の回答（参考） {name}"
description: "評価の対象"
more_above: "↑ 上にも読むものがあります"
reference_below: "↓ 模範解答"
ends: "{low} が最低、{high} が最高"
arrows: "↑ と ↓ で観点を移動できます。"
go_on_typing: "{typed} なら Enter を、続きがあれば次の数字を押してください。"
saving: "保存しています…"
saved: "前の項目の保存内容：{values}"
skipped: "前の項目はスキップしました。"
undone: "取り消しました。保存するまで、この項目のラベルはありません。"
not_kept: "保存していません。前の項目にはすでに「{values}」を付けており、そちらが有効です。「元に戻す」で変更できます。"
not_confirmed: "応答がなく、保存されていない可能性があります。もう一度入力してください。"
ordered_by: "並び順：{column}"
error_wrong_token: "アクセストークンが違います。"
error_battle_busy: "前のメッセージを処理中です。少し待ってからやり直してください。"
thinking: "考えています…"
vote_on_earlier: "それより前のターンには投票できます。"
change_rater: "名前を変更"
error_battle_changed: "この対戦は別のタブで異なる内容に進みました。そちらで投票するか、新しい対戦を始めてください。"
checklist: "チェックリスト"
ends_and_pass_mark: "{low} が最低、{high} が最高、{pass_at} 以上で合格"
fold: "パネルをたたむ"
unfold: "パネルを開く"
whole_conversation: "評価する会話"
turn_answer: "ターン {turn} の回答 {name}"
tool_call: "ツールの呼び出し"
tool_result: "ツールの結果"
tool_error: "ツールのエラー"
no_tool_result: "結果は記録されていません。"
no_tool_calls: "ツールは呼び出されていません。"
user_after: "続くユーザーの発言"
unread: "記録の一部（原文のまま）"
