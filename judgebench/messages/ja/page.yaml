report: レポート
tables: 結果
examples: 事例
leaderboard: リーダーボード
agreement: 一致度
bias: "バイアスとエラー"
questions: 質問
run: 実行情報
run_failed: 実行が途中で止まったか、失敗した呼び出しが多すぎたため、結果は一部のみです。理由は末尾の注記をご覧ください。
people: 人
among_people: 人どうし
gold_labels: 正解ラベル
both: "{one}と{other}"
qualified: "{name}（{detail}）"
comma: 、
versus: "{model} 対 {opponent}"
turn: "ターン{turn}"
rated_by: 評価者
model: モデル
category: カテゴリ
rater: 評価者
verdict: 判定
search: 検索
all: すべて
only_disagreements: 評価者と人の判定が異なるものだけ
previous: 前へ
next: 次へ
needs_script: 質問の一覧には JavaScript が必要です。
capped: "容量を抑えるため、回答とペア{total:,}件のうち{shown:,}件を、エラーと人との不一致を優先して載せています。この一覧から割合を読み取らないでください。全件は同じフォルダの JSONL ファイルにあります。"
counts: "n={n:,} · {questions:,}問"
failed: "エラー{count:,}件"
bounds: "取りうる値 {low}〜{high}"
chance: "偶然の一致 {rate}"
no_interval: 区間なし
bars_show: "グラフは{name}を示します。"
key: "区間は95%信頼区間です。~ と破線は30問未満による粗い区間、白抜きの点は区間なしを表します。"
rank_key: "順位の下の数字は、示された優劣から取りうる順位の範囲です。"
chance_key: オレンジの印は、無作為に選んだ場合の一致率です。
more_figures: "その他の指標（{count}件）"
table_cut: この表は一部のみです。すべての値は summary.json にあります。
top: "{total}件中の上位{shown}件"
with_intervals: "{name}と95%信頼区間"
by_category: "カテゴリ別の{name}"
by_turn: "ターン別の{name}"
head_to_head: 直接対決：行のモデルの、列のモデルに対する勝率（%）
agreement_by_gap: モデル間の実力差と、人との一致率
agreement_by_gap_detail: 各点はモデルのペア（引き分けを除く）
gap: 人の評価による2モデルの勝率の差
verdict_grade: "{score} / {top}"
verdict_wins: "{model} の勝ち"
verdict_tie: 引き分け
verdict_inconsistent: 提示順で変化
verdict_met: ○ 合格
verdict_unmet: × 不合格
verdict_failed: "？ 判定不能"
shown_first: "{model} を先（A）に提示：{verdict}"
verdict_strong: "{verdict}（大差）"
intervals: "95%信頼区間（破線は粗い区間）"
first_of: "{total}件中の最初の{shown}件"
sweep_results: スイープの結果
sweep_effects: 各要因の効果
change_in: "{name}：水準と比較元の差"
by_step: "学習ステップごとの{name}"
step: ステップ
base_model: "ベース：{model}"
table_key: "区間は質問を単位とする95%信頼区間で、~ は粗い区間を表します。件数は最初の指標（{name}）のものです。"
cases: "ケース"
criteria: "観点"
criterion: "観点"
outcome: "ケースの結果"
criterions_mark: "観点の判定"
checklist: "チェックリスト（全項目）"
is_check: "自動チェック"
mean_mark: "平均点"
criteria_key: "不合格の多い順です。グラフは観点ごとの合格率と95%信頼区間で、判定不能は含みません。件数を押すと、該当するケースを表示します。"
marks_unmet: "× 不合格 {count:,}/{n:,}件"
marks_unjudged: "？ 判定不能 {count:,}件"
marks_met: "○ 合格 {n:,}件"
cases_unmet: "× 不合格 {count:,}件"
cases_unjudged: "？ 判定不能 {count:,}件"
cases_met: "○ 合格 {count:,}件"
unjudged_key: "「？ 判定不能」は、エラーで判定が得られなかったものです。回答の良し悪しを表すものではありません。"
cases_capped: "容量を抑えるため、この一覧では不合格 {unmet:,}件、判定不能 {unjudged:,}件、合格 {met:,}件のケースを省いています。件数と指標は全ケースのものです。全件は同じフォルダの judgments.jsonl にあります。"
gate_passed: "○ リリースゲート：合格"
gate_failed: "× リリースゲート：不合格"
gate_incomplete: "？ リリースゲート：未完了"
verdict_unanswered: "？ 回答なし"
candidates: "候補ごとの人との一致率"
candidates_detail: "95% 区間。橙色は選ばれた候補、破線は偶然の水準。"
cost_and_agreement: "費用と一致率"
cost_and_agreement_detail: "番号は一致率の順。破線は最高値から許容幅を引いた値。"
cost_axis: "1,000 件あたりの費用（ドル）"
show_more: "さらに表示"
best_key: "各列の最良値を太字で示します。"
only_critical: "重要ケースのみ"
timeline_title: "リリースごとの{name}"
timeline_own_cases: "各リリースの全ケース"
timeline_shared_cases: "全リリースに共通のケース"
verdict_reward: "報酬 {score}"
behind_leader: "{model} との差（共通の質問）"
not_comparable: "首位と質問や対戦相手が異なる数値は、比較できないため示しません。"
gate_undecided: "？ リリースゲート：保留"
kinds: 種類別の失敗

# Titles
title: "{answer}。"
title_doubted: "{answer}（評価者は信頼できません）。"
title_partial: "{answer}（実行は完了していません）。"
title_with_errors: "{answer}（エラーの分しだいで変わりえます）。"
title_beats: "{model} は {opponent} より優れています"
title_level: "{model} と {opponent} の優劣は判断できません"
title_best: "{count} モデルの中で {model} が最良です"
title_tied: "{count} モデルのうち {tied} モデルに首位の可能性があります"
title_too_few: "質問が少なく、{count} モデルの順位は付けられません"
title_cases: "{model} は {count:,} ケース中 {passed:,} ケースに合格しました"
title_tries: "{model} は {count:,} 回の試行のうち {passed:,} 回で合格しました"
title_score: "{model} のスコアは {top} 点中 {value} です"
title_figure: "{model} の{figure}は {value} です"
title_sweep_winner: "このスイープでは {model} が最良です"
title_sweep_partial: "完了したジョブの中では {model} が最良ですが、{count} 件のジョブが失敗しました。"
title_sweep_best_against: "{opponent} に対する成績は {model} が最良です"
title_sweep_tied: "このスイープでは最良を 1 つに絞れません。"
more_findings: "その他の所見（{count}件）"
orders_pooled: "この評価者の判定は、両方の提示順の確率を合わせて決めます。そのため、提示順ごとに読むと判定が異なっても、合わせれば勝敗がつきます。"

# Automatic checks
checked_value: "{check}：{value}"
check_max_length: "文字数の上限"
check_contains: "含むべき語句"
check_not_contains: "含んではならない語句"
check_equals: "完全一致"
check_regex: "正規表現との一致"
check_json: "JSON 形式"
check_max_latency_ms: "応答時間の上限（ミリ秒）"
check_python: "Python の関数"
check_tool_calls: "期待するツール呼び出し"
check_forbidden_tools: "禁止したツール"
check_max_tool_calls: "ツール呼び出し回数の上限"
check_is_true: "真であるべき列"

# About this run
about_task: "タスク"
about_name: "名前"
about_status: "状態"
about_version: "バージョン"
about_seed: "シード"
about_fingerprint: "フィンガープリント"
about_model: "モデル"
about_models: "モデル一覧"
about_baseline: "比較元"
about_opponent: "対戦相手"
about_errors_could_reverse: "エラーの分しだいで首位が変わりうる"
about_base: "ベースモデル"
about_model_traits: "モデルの設定"
about_generation: "生成の設定"
about_generation_seed: "生成のシード"
about_generation_samples: "質問ごとのサンプル数"
about_asked_afresh: "毎回質問し直す"
about_judge: "評価者"
about_mode: "評価の方式"
about_judge_traits: "評価者の設定"
about_user_model: "ユーザー役のモデル"
about_user_traits: "ユーザー役の設定"
about_benchmark: "ベンチマーク"
about_language: "言語"
about_ui_language: "表示言語"
about_people: "評価した人"
about_answers_hash: "回答のハッシュ"
about_prompts_hash: "プロンプトのハッシュ"
about_questions_hash: "質問のハッシュ"
about_openings_hash: "最初の発言のハッシュ"
about_labels_hash: "ラベルのハッシュ"
about_sweep: "スイープ"
about_part_of: "所属するスイープ"
about_varied: "スイープしたキー"
about_gate: "ゲート"
about_verdict: "判定"
about_margin: "許容幅"
about_as_published: "公表値と同じ条件"
about_expected_columns: "期待値の列"
about_questions_needed: "必要な質問数"
about_cascade: "カスケード"
about_threshold: "しきい値"
about_last_alone_usd: "最後の評価者だけの費用（ドル）"
about_saved_usd: "節約額（ドル）"
about_usage: "使用量"
about_calls: "呼び出し数"
about_cached_calls: "キャッシュで済んだ呼び出し数"
about_estimated_calls: "トークン数を推定した呼び出し数"
about_prompt_tokens: "入力トークン数"
about_completion_tokens: "出力トークン数"
about_cost_usd: "費用（ドル）"
about_weights: "重み"
about_server: "サーバー"
about_prompts: "プロンプト"
about_references: "模範解答"
about_temperature: "温度"
about_system_prompt: "システムプロンプト"
about_prices: "料金"
about_sent_to: "テキストの送信先"
value_true: "はい"
value_false: "いいえ"
value_started: "実行中"
value_finished: "完了"
value_failed: "失敗"
value_passed: "合格"
value_incomplete: "未完了"
value_undecided: "保留"
value_better: "改善"
value_worse: "悪化"
value_cannot_tell: "判断できない"
