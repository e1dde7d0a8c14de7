# Errors in a user's files
file_not_downloadable: "{path}：ファイルがなく、judgebench がダウンロードできるものでもありません。"
download_failed: "{relative_path} を取得できません（{strerror}）。\n{url} をダウンロードして {path} に保存するか、別の data_dir を指定してください。"
not_the_published_file: "{path}：SHA-256 が異なり、公開されているファイルではありません。\n削除して再ダウンロードするか、{url} で置き換えてください。"
download_has_wrong_hash: "{url} のダウンロードは SHA-256 が異なるため破棄しました。\nやり直すか、公開されているファイルを {path} に保存してください。"
instruction_empty: "`instruction` が空です。"
no_recorded_preference: "ファイルに preference がありません"
preference_off_the_scale: "AlpacaEval の `preference` は 1〜2（引き分けは 0）ですが、{preference:g} になっています。"
no_recorded_verdict: "ファイルに読み取れる判定がありません"
games_incomplete: "Arena-Hard の判定には `model` と、1 つか 2 つの `games` が必要です。"
counts_not_lists: "`models`、`X`、`Y` はリストにし、`X` と `Y` は同じ長さにしてください。"
counted_pair_incomplete: "ペア {number} には、`X` に `models` の添字が 2 つ、`Y` に件数が 3 つか 4 つ必要です。"
labels_of_store: "{name} のラベル"
battles_of_store: "{name} の対戦"
flagged_in_store: "{name} の {flagged} 件"
skipped_in_store: "{name} の {skipped} 件"
store_empty: "{path}：集計できる投票やラベルがまだありません。"
place_of_question: "{path}、質問 {question_id}"
gold_pair_incomplete: "`input` と、1 か 2 の `label` が必要です。"
labelled_pair_incomplete: "`pair_id`、`question`、両方の回答、A>B か B>A の `label` が必要です。"
decisions_incomplete: "`decision` のある `judgments` が 1 つか 2 つ必要です。"
no_recorded_decision: "ファイルに読み取れる decision がありません"
item_cell_unreadable: "`{item}` のセルは{error}。"
no_mark_column: "判定の列が残っていません。見出しは `{headers}: 観点名` の形です。"
label_column_missing: "列 `{column}`（{other_names}）がありません。見出しを元に戻してください。"
allowed_votes: "A、B、引き分けのいずれか"
allowed_marks_or_numbers: "○ か ×、合格か不合格、または数値"
cell_unreadable: "列 {headers!r} の {text!r} を読み取れません。{allowed}を書くか、空欄にしてください。"
marks_name_no_model: "votes：判定にモデル名がありません。`model` 列を追加し、{models} のいずれかを書いてください。"
not_a_judgment_row: "judgments.jsonl の行ではありません（`{loc}`：{msg}）。"
turn_or_weight_too_low: "`turn` と `weight` は 1 以上にしてください。"
rated_pair_incomplete: "`instruction` と、2 つの文字列の `outputs` が必要です。"
human_preference_unreadable: "`preferences.human` は、良い方の出力の番号（1 か 2）です。"
probs_unreadable: "`probs` は 0 以上の 2 つの数値です。"
no_recorded_probabilities: "ファイルに確率がありません"
the_people_are: "ラベルを付けた人は {people} です。"
there_are_no_people: "人の投票はありません。"
raters_match_nobody: "raters={pattern} に該当する人がいません。{found}"
no_usable_row: "{detail}：使える投票や点数のある行がありません。"
model_on_question: "{model}（質問 {question_id}）"
scale_unclear: "実行によって点数の範囲が異なります。ほかの点数の範囲を judge.scale= で指定してください。"
grade_off_the_scale: "{place}：点数 {score:g} は {lowest:g}〜{highest:g} の範囲外です。別の範囲は judge.scale=最低-最高 で指定してください。"
peoples_scales_differ: "人の点数の範囲がそろっていないため、まとめられません。1 組ずつ渡してください。"
grade_missing: "点数がありません。"
winner_ambiguous: "勝者 {text!r} は、位置ともモデル名とも読めます。model_a か model_b と書いてください。"
winner_unreadable: "勝者 {text!r} を読み取れません。model_a、model_b、tie、{model}、{opponent} のいずれかを書いてください。"
not_zero_or_one: "`{name}` は 0 か 1 ですが、{cell!r} になっています。"
several_winners: "{one_hot} のうち複数に印があります。"
recorded_failure: "ファイルに失敗と記録されています"
item_code_newer: "新しいバージョンの judgebench が書いたものです。更新してください"
item_code_changed: "空欄か、書き換えられています。実行が書き出したシートからコピーし直してください"
store_damaged: "{path}：壊れた対戦またはラベルがあります。"
store_labels_hint: "ラベルの対象は answers={run_folder} です。"
store_has_no_battle: "{path}：集計できる投票のある対戦がありません。{hint}"
labels_of_other_answers: "{path}：ラベルは {run_folder} の実行に付けたものですが、ここでは質問 {question_id} への {model} の回答が異なります。その実行の回答とだけ使ってください。"
not_a_store: "{path}：task=arena が書いたストアではありません。"
store_newer: "{path}：形式のバージョンは {version} ですが、この judgebench が読めるのは {store_version} までです。更新してください。"
no_such_file: "{path}：ファイルがありません。"
store_unreadable: "{path}：アリーナのストアとして読み込めません（{error}）。"
store_suffix: "arena.store={path} の拡張子は .db、.sqlite、.sqlite3 のいずれかにしてください。"
store_unopenable: "{path}：アリーナのストアとして開けません（{error}）。"
not_an_answer_row: "answers.jsonl の行ではありません（`{loc}`：{msg}）。"
answer_row_lacks_text: "status は ok ですが、`text` がありません。"
no_answer_matches: "{paths}：質問に対応する回答がありません。回答の対象は {answers_unmatched}、質問は {by_id} です。\n独自の質問なら、`question` 列を埋めるか、columns.question=列名 または questions= を指定してください。"
too_many_turns_answered: "質問 {id} のターン数（{count}）より多く回答しています。"
earlier_turn_failed: "前のターンが失敗しました"
turn_unanswered: "質問 {id} には後のターンの回答がありますが、ターン {turn} の回答がありません。"
model_on_id: "{model}（質問 {id}）"
workbook_not_copied: "{path}：export=workbook でコピーできません（{error}）。export=xlsx を使ってください。"
later_turn_needs_id: "2 ターン目以降には、質問 id か、上の行のターン 1 が必要です。"
cell_empty: "{name} が空です。"
column_not_found: "列 {values} の中に {name} がありません。列名を `{name}` にするか、columns.{name}=列名 を指定してください。"
turn_given_twice: "このターンが重複しています。すべての行に質問 id を付けてください。"
answer_column_not_found: "columns.answer の {header!r} が見つかりません。列は {values} です。"
own_questions: "独自の質問"
answers_to_several_sets: "{paths}：回答の対象の質問セットが異なります（{names}）。"
turns_hold_the_question: "`turns` に質問そのものが入っています。質問のファイルではありませんか。"
answer_to_absent_turn: "ターン {turn} に回答していますが、質問 {id} は {turns} ターンです。"
answer_is_a_marker: "ファイルでこの回答が {failure_marker} になっています"
question_empty: "質問が空です。"
batch_request_failed: "バッチのリクエストが失敗しました：{parts}"
batch_result_empty: "バッチの結果に回答がありません（ステータス {response}）"
promptfoo_tests: "{path}：promptfoo のテストのシートで、回答がありません。model= とともに questions= として渡すか、`answer` 列を追加してください。"
id_taken: "id {id} は {place} ですでに使われています。"
turn_skipped: "質問 {question_id} にはターン {asked} がありますが、ターン {gap} がありません。"
temperature_negative: "`required_temperature` は 0 以上にしてください。"
references_per_turn: "{turns} ターンの質問に模範解答が {texts} 件あります。各ターンに 1 件にしてください。"
no_reference_matches: "{path}：id でも文面でも、質問に対応する模範解答がありません（{unmatched}）。"
limit_too_low: "limit は 1 以上ですが、{limit} になっています。"
answer_only_reasoning: "回答が思考過程だけで、途中で切れたと考えられます"
answer_only_tool_call: "このターンはツール呼び出しだけで、評価するテキストがありません"
answer_ended_badly: "回答が finish_reason {ending} で終わっています"
answer_is_error: "ファイルでこの回答が ERROR になっています"
message_incomplete: '`messages` の各要素には `role` と `content` が必要です。別の形式には layout=FILE.py:FUNCTION を指定してください。'
role_unknown: '`messages` の role {role!r} は不明です。system、user、assistant、tool を使うか、layout=FILE.py:FUNCTION を指定してください。'
choices_unreadable: "`choices` は [{{\"turns\": [\"最初の回答\", ...]}}] の形にしてください。"
list_not_json: "`{column}` はリストのように始まっていますが、正しい JSON ではありません。"
folder_has_no_tables: "{folder}：{own_name} も、ほかの表（{suffixes}）もありません。"
cannot_write: "{path} を書き込めません：{cause}。応答はキャッシュにあるため、再実行しても呼び出しは繰り返しません。"
folder_of_another_run: "{path} には別の実行があります。別の output_dir を指定するか、そのフォルダーを削除してください。"
parquet_unreadable: "{path}：Parquet ファイルとして読み込めません（{error}）。"
encoding_unknown: "文字コード {encoding!r} は不明です。utf-8、cp932、cp1252、utf-16 などを指定してください"
save_as_utf8: "UTF-8 で保存してください。"
row_not_an_object: "名前付きのフィールドを持つオブジェクトが必要ですが、{record!r} になっています。"
no_rows: "{path}：データの行がありません。"
json_is_utf8: "JSON は UTF-8 で保存してください。"
other_encodings: "Shift_JIS なら encoding=cp932 を指定してください。cp1252 と utf-16 も使えます。"
file_type_unread: "{path}：この種類のファイルは読み込めません。{suffixes} のいずれかで保存してください。"
folder_not_a_file: "{path}：フォルダーです。ファイルを指定してください。"
file_too_large: "{path}：上限の {max_file_bytes} MB を超えています。"
not_in_encoding: "{path}、{line} 行目：{encoding} のテキストではありません。{advice}"
file_unreadable: "{path}：読み込めません（{error}）。"
line_not_an_object: "{path}、{number} 行目：{cause}1 行に 1 つの完全なオブジェクトを書いてください。"
nested_too_deep: "入れ子が上限の {max_nesting} 段を超えています。"
not_json: "正しい JSON ではありません（{error}）。"
text_too_long: "{path}、{place}：上限の {max_text_length:,} 文字を超えるテキストがあります。"
columns_of_one_name: "列 {headers!r} と {key!r} が同じ名前です。どちらかを変えてください。"
row_newer: "format_version は {version:g} ですが、この judgebench が読めるのは {format_version} までです。更新してください。"
so_many_cells: "{max_cells:,} セル"
so_many_rows: "{max_rows:,} 行"
unpacks_too_large: "{path}：展開すると上限の {passed}を超えます。"
in_sheet: "、シート {name}"
not_a_number: "`{column}` は数値ですが、{text!r} になっています。"
turn_not_whole: "`turn` は 1 以上の整数ですが、{turn:g} になっています。"
cell_too_long: "セルが上限の {max_text_length:,} 文字を超えているか、引用符が閉じていません"
quote_not_closed: "引用符で囲んだセルが正しく閉じていません。セルの中の引用符は 2 つ重ねて（\"\"）書きます"
markdown_in_csv: "この行はデータではなく Markdown の記号（コードフェンスや罫線）です。見出しとデータの行だけを残してください"
trouble_in_row: "{path}、行 {number}：{cause}。"
sheets_absent: "{path}：sheets= の {absent} が見つかりません。ケースのある表示中のシートは {there} です。"
place_of_sheet: "{path}、シート {name}"
header_repeated: "{place}、行 {header_number}：{twice} という名前の列が複数あります。"
more_cells_than_headers: "{place}、行 {number}：行 {header_number} の見出しよりセルが多くあります。すべての列に名前を付け、CSV では区切り文字を含むテキストを引用符で囲んでください。"
format_of_inspect: "Inspect のログ。次のように変換してください：inspect log dump LOG | jq '.eval.model as $m | [.samples[] | {{id, messages, model: $m, reference: .target}}]' > answers.json"
format_of_label_studio: "Label Studio のエクスポート。CSV か JSON-MIN で書き出し、columns.score=列名 または columns.winner=列名 を指定してください。"
format_of_promptfoo: "promptfoo の結果。次のように変換してください：jq '[.results.results[] | {{question: .prompt.raw, answer: .response.output, model: .provider.id}}]' FILE > answers.json"
format_of_harness: "lm-evaluation-harness のサンプル。次のように変換してください：jq -c '{{id: .doc_id, question: .doc.YOUR_FIELD, answer: .filtered_resps[0], reference: .target}}' FILE > answers.jsonl"
format_unread: "{path}：読み込めない形式です：{advice}"
archive_unread: "{path}：読み込めない形式です：{inspect}"
workbook_unreadable: "{path}：xlsx のブックとして読み込めません（{error}）。パスワードなしで保存し直してください。"
cell_cut: "［…セルに収まらないため省略］"
numbered_row: "行 {number}"
numbered_line: "{number} 行目"
numbered_item: "項目 {number}"
numbered_answer: "回答 {number}"
allowed_number: "数値"
allowed_range: "{low:g}〜{high:g} の数値"
row_lacks_kind: "モード {mode!r} には `kind`（grade、preference、mark のいずれか）が必要です。"
row_has_opponent: "モードは {mode} ですが、`opponent` があります。"
row_lacks_opponent: "モードは {mode} ですが、`opponent` がありません。"
failed_row_has_verdict: "status は failed ですが、判定があります。"
row_lacks_preference: "status は ok ですが、`winner` がありません。"
row_lacks_grade: "status は ok ですが、`score` がありません。"
row_lacks_mark: "status は ok ですが、`passed` がありません。"
log_unreadable: "(この会話は読めませんでした。)"
log_one_sided: "ログにユーザーの発言かアシスタントの応答がありません。"
call_without_name: "ツール呼び出しにツール名がありません。"
result_without_call: "ツールの結果 {id} に対応する呼び出しがありません。"
open_ended_not_paired: "{ids} では会話ごとにユーザーの発言が違うため、ターンを対にして比較できません。judge=rubric でそれぞれを評価し、task=compare で実行どうしを比べてください。"
expected_call_unreadable: "{item} は呼び出しとして読めません。ツール名か、JSON の {{\"name\": ..., \"arguments\": ...}} を書いてください"
check_option_unused: "チェック {check} に `match` は使えません。`only` はツールのチェック専用です"
check_needs_a_column: "チェック {check} には `column` が必要です"
no_steps: "この回答がツールを呼び出したかどうかの記録がありません"
not_true_or_false: "{column} の値 {value!r} は true でも false でもありません"
steps_unknown: "ルーブリックはツール呼び出しを調べますが、{ids} の回答にはその記録がありません。呼び出しを含む会話ログを渡してください。一度も呼び出していない場合は、各行の `tools` に使えたツールを書いてください。"
fastchat_needs_fixed_turns: "export=fastchat では、同じケースのすべての試行でユーザーの発言が同じである必要があります。export=xlsx か export=failures を使ってください。"
fastchat_drops_steps: "FastChat の形式にはツール呼び出しの場所がないため、回答ファイルには発言だけを書き出します。"
question_column_unknown: '質問の列（`質問` または `question`）がありません。ある列は {headers} です。

  columns.question=列名 で指定するか、questions= を渡すか、layout=FILE.py:FUNCTION で各行を変換してください。ベンチマークへの回答なら benchmark=mt_bench のように指定してください。'
history_with_calls: 以前のターンにツールの呼び出しがあり、固定の履歴としてモデルに送れません
history_not_pairs: '`history` は [質問, 回答] の組のリストである必要があります'
preference_side_is_a_list: '`{name}` が {count} 個のテキストのリストです。回答の組ごとに 1 行にしてください'
layout_raised: 'layout={layout} が {exception} を送出しました：{error}'
layout_gave_no_row: layout={layout} は dict、dict のリスト、または除く行には None を返す必要があります。
layout_needs_a_file: layout= は自分の answers= か questions= の行を変換しますが、この実行はどちらも読みません。
filter_needs_traces: trace_filter= はトレースを選ぶため、answers=traces:EXPERIMENT が必要です。
trace_filter_unusable: 'MLflow は trace_filter を受け付けません：{error}'

# Notes on files
columns_unseen: '次の列は評価者に渡りません：{names}。渡すには、ルーブリックの `context` に挙げるか、独自のテンプレート（judge.prompts=FILE）に列名を書くか、columns.reference=NAME のように対応付けてください。'
answer_columns_unused: '回答ファイルの次の列は、どのプロンプトにも使われません：{names}。評価者に渡すには、質問のファイルに入れてください。'
assertions_unused: '{path}：promptfoo のアサーション（{names}）は検査には使われません。採点するには、ルーブリックとして書き直してください。'
half_characters: '{path}：途中で切れた文字（対になっていないサロゲート）を U+FFFD として読み込みます。'
lists_as_turns: '{path}：{count} 行で、セル内のリストを会話の各ターンとして読み込みます：{names}。'
structures_as_text: '{path}：{count} 行で、質問または模範解答がリストかオブジェクトのため、JSON の文字列のまま渡します：{names}。'
answers_structured: '回答 {count} 件はリストかオブジェクトのため、括弧も含めた文字列のまま評価します：{names}。本文を包んでいるだけであれば、本文だけを列に入れてください。'
answers_listed: '回答 {count} 件はリストのため、各ターンへの回答として読み込みます：{names}。'
answers_only_reasoning: '回答 {count} 件には思考過程しかありません。途中で切れたとみられるため、失敗として数えます：{names}。'
answers_reasoning_hidden: '回答 {count} 件の冒頭にある思考過程は、評価者に渡しません：{names}。'
answers_reasoning_kept: '回答 {count} 件に思考過程のタグがありますが、回答の一部かもしれないため、そのまま評価者に渡します：{names}。'
ideal_context_set_aside: '{path}：DeepEval の形式として、`retrieval_context` を文脈に使います。列 `context` は `reference_contexts` として読み込みます。'
read_as_shaberi: '{path}：Shaberi の形式として、ModelAnswer を回答、{other} を模範解答として読み込みます。'
which_is_the_answer: '{path}：ModelAnswer と {other} のどちらが評価する回答か判断できません。columns.answer=ModelAnswer columns.reference={other} か、columns.reference=ModelAnswer を指定してください。'
logs_malformed: "{path}：{count} 件の会話を読めなかったため、失敗した回答として数えます：{names}。"
named_column_nowhere: columns= で指定された列 {names} は、この実行のどのファイルにもありません。
parts_unread: 'ログの次の部分は解釈できません：{names}。評価者には書かれたまま見せ、結果が変わりうるチェックは未判定にします。各行を変換するには layout=FILE.py:FUNCTION を指定してください。'
layout_left_out: 'layout={layout} は次の行を除きました：{names}。'
logs_end_on_a_call: "{path}：次の会話は、最後のターンに呼び出しはありますが返答がなく、エージェントが止まったようにも見えます：{names}。そのまま判定します。不合格にするには、`regex`（値は \\S、`scope: last_turn`）などのチェックを加えてください。"

# Questions and answers
downloading: '{url} をダウンロードしています（{credit}、{license}）'
question_rows_differ: 同じ質問の行どうしで {names} が異なります。評価者には最初の行の内容を渡します。
only_questions_used: '{path}：質問だけを使います。含まれている回答を評価するには、answers= で指定してください。'
references_unmatched: '{path}：模範解答 {count} 件は、どの質問とも一致しません：{names}。'
references_replaced: '{path}：質問 {names} の模範解答が重複しているため、後のものを使います。'
named_column_absent: '`columns` で指定された列 {names} が {path} にありません。'
one_sheet_read: '{path}：シート {sheet} だけを読み込みます。{names} は読み込みません。'
answers_unmatched: '回答 {count} 行は、どの質問とも一致しないため除外しました：{names}。'
answers_replaced: '回答 {count} 行は、同じモデルと質問の先行する行を置き換えました：{names}。'
answers_reworded: '回答 {count} 件は文面の異なる質問に答えているため、その文面に対して評価します：{names}。'
answers_short: '会話 {count} 件は質問よりターン数が少ないため、回答のあるターンだけを評価します：{names}。'
answers_empty: '回答 {count} 件は空です。空の回答として評価します：{names}。'
answer_columns_guessed: '`answer` 列がないため、次の列をそれぞれ 1 つのモデルの回答として読み込みます：{names}。回答の列を指定するには columns.answer=NAME,NAME としてください。残りの列は評価者に渡す項目になります。'

# Recorded verdicts
rows_unlabelled: "投票も点数もない {count} 行は飛ばしました：{names}。"
not_people: "votes= のうち次の評価者はモデルなので、人ではなく評価者モデルとして数えます：{names}。人であれば human_raters= で指定してください。"
no_conversation: "{count} 件の会話はメッセージのリストではないため、投票だけを使います：{names}。"
battles_flagged: "モデルが名乗った対戦は除きました：{names}。"
items_skipped: "飛ばされた項目にはラベルがありません。難しい項目だった場合、標本は無作為ではありません：{names}。"
votes_elsewhere: "評価者が見ていない質問への投票は除きました：{names}。"
battles_and_labels: "人の数値は {names} の対戦とラベルを合算しています。分けるには保存先を別にしてください。"
shared_ids: "{count} 個の質問 ID は実行によって別の質問を指すため、文面ごとに接尾辞をつけました。文面の記録がない行はどれにも対応しません：{names}。"
lookalikes: "次の名前は大文字小文字・全角半角・末尾の句点だけが異なりますが、別のものとして扱います：{names}。"
verdicts_replaced: "{count} 行が、同じ評価者・同じ項目の前の行を置き換えました：{names}。"
self_play: "同じモデル同士を比較している {count} 行は飛ばしました：{names}。"
other_answer: "{count} 件の回答が、同じモデルの異なる前の回答を置き換えました：{names}。"
not_criteria: "{file}：次の列は文章なので、観点としては扱いません：{columns}。"
unknown_criteria: "votes= の次の観点は評価者のものと異なるため、一致率に含めません：{theirs}。評価者の観点は {ours} です。"
stale_labels: "この実行とは別の回答につけられた {count} 件のラベルは除きました：質問 {questions}。"
people_counted: "人として数えた評価者（{count}）：{names}。モデルが含まれていれば model_raters= で指定してください。"
raters_unmatched: "model_raters= または human_raters= の {names} に該当する評価者はいません。"
marks_name_a_try: "自作のシートで判定できるのは各ケースの最初の試行だけです。複数の試行にラベルを付けるには、label_sheet.items かラベル付けサイトを使ってください。"

# Workbooks
sheets_read: '{path}：シート {names} からケースを読み込みます。'
ids_by_sheet: '{path}：シート間で ID が重複しているため、ID の先頭にシート名を付けます。'
number_is_no_id: '{path}：列 {column} はケースと一対一に対応していないため、ID としては使いません。'
numbered_rows_skipped: '{path}：番号や見出しだけの {count} 行を読み飛ばします：{names}。'
earlier_marks_unread: '{path}：以前の export=workbook が追加した列は読み込みません。'
first_row_of_case: '{path}：同じケースの行で {names} が異なります。最初の行の値を使います。'
columns_understood: '{path}：列を次のように読み込みます。{columns}。変更するには columns.question=列名 のように指定してください。'
column_is_id: '{name} → ID'
column_is_question: '{name} → 質問'
column_is_answer: '{name} → 回答'
column_is_category: '{name} → カテゴリ'
column_is_model: '{name} → モデル'
column_is_remark: '{name} → 備考'
column_is_checklist: '{name} → チェックリスト'
column_is_reference: '{name} → 模範解答'
column_is_points: '{name} → 模範解答とチェックリスト'
column_is_other: '{name} → その他の列'
rubric_columns_unused: '{path}：ルーブリックの列 {names} は使いません。'
rubric_lines_skipped: '{path}：見出しと注記は観点として扱いません：{names}。'
workbook_not_kept: 'marked.xlsx には引き継げないものがあります：{parts}。元のファイルは変更しません。'
not_kept_shapes: 図形とテキストボックスは失われます
not_kept_charts: グラフの書式は一部失われます
not_kept_controls: コントロール、スライサー、埋め込みオブジェクト、セル内の画像、スレッド形式のコメントは失われます
not_kept_extensions: スパークラインと、新しい形式の入力規則・条件付き書式は失われます
not_kept_pictures: EMF・WMF 形式の画像は失われ、SVG 形式の画像はビットマップになります
not_kept_page_pictures: ヘッダー、フッター、背景の画像は失われます
not_kept_furigana: ふりがなは失われます
not_kept_comment_sizes: メモの大きさと書式は失われます
not_kept_labels: 秘密度ラベルは失われるため、共有する前に付け直してください
not_kept_custom_xml: ドキュメントライブラリのプロパティなどのカスタム XML は失われます
not_kept_connections: データ接続とクエリは失われます
not_kept_print_area: 列全体・行全体や数式で指定した印刷範囲は失われ、シート全体が印刷されます
no_columns_left: '{path}：シート {name} は列 {column} まで使われており、判定を書き込む余地が足りません。右側のセルを空にするか結合を解除するか、export=xlsx を使ってください。'
table_cannot_grow: '{path}：シート {name} のテーブル {table} は、隣の {cells} が結合セルまたは別のテーブルのため、判定の列を追加できません。それを移動するか、export=xlsx を使ってください。'
marks_cut: 'marked.xlsx: シート {name} には、判定の最後の {count} 列を書き込む余地がありません。export=xlsx ならすべて出力できます。'
not_kept_results: 数式の結果は表計算ソフトで再計算するまで空になります
totals_skipped: '{place}：集計の {count} 行を読み飛ばします：{names}。'
hidden_rows_read: '{place}：非表示の {count} 行も、ほかの行と同じように読み込みます：{names}。除外するには行を削除してください。'
struck_rows_read: '{place}：取り消し線のある {count} 行も、ほかの行と同じように読み込みます：{names}。除外するには行を削除してください。'
error_cells: '{place}：{count} 個のセルはエラー値のため、値がないものとして扱います：{names}。修正するか、空にしてください。'
sheet_of_cases_unread: '{path}：シート {name} はケースの表のようですが、読み込みません（{why}）。シートを修正するか、sheets=[{read}] のように読み込むシートを指定してください。'
sheet_hidden: 非表示になっています
sheet_without_column: 列 {name} がありません
sheet_header_mistyped: 見出し {typed} は {name} の誤りかもしれません
sheet_header_differs: 読み込むシートと見出しが異なります

# Traces
traces_experiment_absent: "MLflow のストア {store} に実験「{name}」がありません。アプリがトレースを送るストアを tracking_uri= に指定してください。"
traces_none: "実験「{name}」にはトレースがありません。"
traces_stand_alone: "answers=traces: に指定できる実験は 1 つで、質問もそこから読みます。ほかの回答、questions=、benchmark= は外してください。"
trace_failed: "トレース {id}：{cause}"
trace_unreadable: "スパンを読めませんでした（{cause}）"
trace_unfinished: "終了していないか、ルートスパンがありません"
trace_in_error: "エラーで終了しました"
trace_without_input: "ルートスパンに入力が記録されていません"
trace_without_output: "ルートスパンに出力が記録されていません"
traces_failed: "{count} 件のトレースは失敗しているか、読めませんでした。同じセッションの後続のターンとともに、失敗した回答として数えます：{names}。"
traces_as_json: "{count} 件のトレースは入力または出力が既知のメッセージ形式ではないため、JSON のまま評価します：{names}。"
traces_lack_history: "{count} 件のトレースには、同じセッションのトレースにない過去のメッセージが渡されています。それらは評価に使いません：{names}。"
trace_arguments_unused: "トレースされたアプリのほかの引数 {count} 個は評価に使いません：{names}。"
traces_assessed: "MLflow の実験「{name}」のトレース {traces} 件に、評価結果 {count} 件を付けました。"
export_needs_evaluate: "export={kind} には、task=evaluate と、回答を 1 つずつ評価する方式が必要です。"
export_needs_traces: "export=traces は評価したトレースに結果を付けるため、answers=traces:EXPERIMENT が必要です。"
failures_need_marks: "export=failures には合否の付くケースが必要ですが、点数には合否がありません。judge=rubric か judge=factcheck を使ってください。"
failures_would_overwrite: "export=failures は、この実行の質問ファイル {path} を上書きしてしまいます。別の output_dir を指定してください。"
failures_written: "{name} に、不合格のケースを {count} 件書き出しました。questions= に指定すると、もう一度質問できます。"
failures_none: "不合格のケースがないため、{name} は空です。"
failures_lack_columns: "以前の回答についての列は {name} に含めていません：{columns}。"
failures_lack_unjudged: "{count} 件は未判定のため、{name} に含めていません：{ids}。"
span_missing: スパンの欠落

# Samples
samples_pooled: "同じモデル・同じ設定の異なる回答が複数の実行にあるため、サンプルとしてまとめて集計します：{names}。"
repeats_pooled: "同じ回答が複数のシードで評価されているため、繰り返しの判定としてまとめて集計します：{names}。"
greedy_once: "{count} 件の質問は温度が 0 のため、サンプルは 1 つだけです：{ids}。"
first_sample_audited: "監査には、各回答の最初のサンプルだけを使います。"

# Exports
no_glyph: "{characters} を含むフォントがないため、PDF と PNG のグラフでは � と表示します。SVG のグラフには元の文字が残ります。"
nothing_to_export: "この実行には該当する表やグラフがないため、export={kind} では何も書き出していません。"
latex_needs_unicode: "tables.tex には pdfLaTeX で扱えない可能性のある文字（{characters}）があります。これらを含むフォントを指定し、LuaLaTeX でコンパイルしてください。"

# Training sets
preferences_need_one_rater: "export=preferences は 1 つの評価者の判定を使いますが、複数あります：{names}。"
preferences_of_other_task: export=preferences と export=sft には task=evaluate または task=analyze が必要です。
preference_keys_need_export: "これらのキーには export=preferences が必要です。"
margin_needs_probabilities: "preferences.margin には勝ちの大きさが必要です。採点、報酬モデル、judge.verdict=logprobs のいずれかを使ってください。判定はキャッシュに残っています。"
preferences_written: "{name} には {count} 組のペアがあります。そのうち {longer} では、選ばれた回答のほうが長くなっています。"
preferences_none: "{name} は空です。判定済みのペアか、同じ質問への複数の採点済み回答（generation.samples=4 など）が必要です。"
preferences_left_out: "{name} から除いたもの：{causes}。"
pairs_tie: "引き分け {count} 件"
pairs_inconsistent: "順序で判定が変わったもの {count} 件"
pairs_failed: "エラーになった判定 {count} 件"
pairs_margin: "preferences.margin 未満のもの {count} 件"
pairs_alone: "同じ会話に続く比較相手のない回答 {count} 件"
pairs_unanswered: "回答がないもの {count} 件"
pairs_other_history: "それまでのターンが異なり、プロンプトを共有しないもの {count} 件"
pairs_with_calls: "ツール呼び出しを含むもの {count} 件"
pairs_later_turn: システムメッセージや以前のターンがあり preferences.format=messages が必要なもの {count} 件
preference_needs_prompt: "chosen と rejected には prompt 列が必要です。ない場合は、ユーザーの発言から始まるメッセージのリストにしてください。"
preference_sides_differ: "chosen と rejected で、ユーザーの発言が一致しません。"
dataset_read: "{name} をデータセットとして読みます（分割 {split}、{count} 行）。"
dataset_too_large: "{name} は {megabytes} MB を超えています。split='train[:1000]' のように一部を指定してください。"
dataset_unreadable: "データセット {name} を読めません：{cause}"
dataset_needs_split: "{name} の分割を split= で選んでください。あるのは {splits} です。"
split_needs_dataset: "split= は Hugging Face のデータセット（フォルダーか hf:名前）用ですが、この実行では読み込んでいません。"
needs_train_extra: "{name} が必要です。judgebench のフォルダーで scripts/install train を実行してください。"
completions_misfit: "プロンプトが {prompts} 件、補完が {completions} 件あります。補完ごとに 1 つ、または全体で 1 つのプロンプトを指定してください。"
prompt_lacks_question: "プロンプト {number} にユーザーの発言がありません。"
judge_model_needed: "judge_model を指定してください。不要なのはチェックだけのルーブリックの場合です。"
rewards_need_rivals: "ペアを比べる評価者で報酬を出すには、同じプロンプトへの補完が複数必要です。"
open_judge_has_settings: "OpenJudge は設定と予算を持っているため、別に指定しないでください。"
step_not_judged: "ステップ {step} のモデルの数値は得られませんでした：{cause}"
sft_written: '{name} には、{total} 件の質問とターンのうち {count} 件の最良の回答があります。残りには、{floor} 以上で、途中で切れておらず、ツールを呼び出していない回答がありません。'
sft_needs_values: export=sft には回答ごとの点数、報酬、またはルーブリックが必要です。ペアを比べる評価では得られません。
sft_needs_floor: export=sft と sft.floor は一緒に指定してください。下限は点数、報酬、または 1 のような観点の割合です。
sft_floor_off_the_scale: sft.floor がこの評価の尺度（{low:g}〜{high:g}）の範囲外です。
layouts_mixed: "この行は、{first} とは別のツールの形式です。形式ごとにファイルを分けてください。"
logs_end_on_the_user: "{path}：次の会話では、ユーザーの最後のメッセージに返答がありません：{names}。評価者にはそのメッセージを見せますが、自動チェックはそれを理由に不合格にしません。"
