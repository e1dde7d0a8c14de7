# Errors in a user's files
file_not_downloadable: "{path}: no such file, and it is not one that judgebench can download."
download_failed: "Could not get {relative_path} ({strerror}).\nDownload {url} and save it as {path}, or give another data_dir."
not_the_published_file: "{path}: is not the published file, as its SHA-256 differs.\nDelete it to download it again, or replace it with {url}"
download_has_wrong_hash: "The download of {url} has the wrong SHA-256, and was discarded.\nTry again, or save the published file as {path}."
instruction_empty: "the `instruction` is empty."
no_recorded_preference: "the file records no preference"
preference_off_the_scale: "AlpacaEval's `preference` is from 1 to 2, or 0 for a tie, not {preference:g}."
no_recorded_verdict: "the file records no readable verdict"
games_incomplete: "an Arena-Hard judgment needs a `model` and one or two `games`."
counts_not_lists: "`models`, `X` and `Y` must be lists, and `X` as long as `Y`."
counted_pair_incomplete: "pair {number} needs two indexes into `models` in `X`, and three or four counts in `Y`."
labels_of_store: "the labels of {name}"
battles_of_store: "the battles of {name}"
flagged_in_store: "{flagged} in {name}"
skipped_in_store: "{skipped} in {name}"
store_empty: "{path}: holds no vote or label that counts yet."
place_of_question: "{path}, question {question_id}"
gold_pair_incomplete: "needs an `input`, and a `label` of 1 or 2."
labelled_pair_incomplete: "needs a `pair_id`, a `question`, both responses, and a `label` of A>B or B>A."
decisions_incomplete: "needs one or two `judgments`, each with a `decision`."
no_recorded_decision: "the file records no readable decision"
item_cell_unreadable: "the `{item}` cell {error}."
no_mark_column: "no column of marks is left. Their headers read `{headers}: CRITERION`."
label_column_missing: "the column `{column}` ({other_names}) is missing. Give it its name back."
allowed_votes: "A, B or tie"
allowed_marks_or_numbers: "○ or ×, pass or fail, or a number"
cell_unreadable: "cannot read {text!r} in the column {headers!r}. Write {allowed}, or leave it blank."
marks_name_no_model: "votes: the marks name no model. Add a `model` column with {models}."
not_a_judgment_row: "not a row of judgments.jsonl (`{loc}`: {msg})."
turn_or_weight_too_low: "`turn` and `weight` must be at least 1."
rated_pair_incomplete: "needs an `instruction`, and two texts as `outputs`."
human_preference_unreadable: "`preferences.human` is 1 or 2, the number of the better output."
probs_unreadable: "`probs` is two numbers, neither below 0."
no_recorded_probabilities: "the file records no probabilities"
the_people_are: "The people are {people}."
there_are_no_people: "There are no people's votes."
raters_match_nobody: "raters={pattern} matches nobody. {found}"
no_usable_row: "{detail}: no row has a vote or a grade that can be used."
model_on_question: "{model} on {question_id}"
scale_unclear: "The runs grade on different scales. Say with judge.scale= which the other grades are on."
grade_off_the_scale: "{place}: the grade {score:g} is off the scale of {lowest:g} to {highest:g}. For another scale, give judge.scale=LOW-HIGH."
peoples_scales_differ: "People's grades are on different scales, so they cannot be pooled. Give one set at a time."
grade_missing: "the grade is missing."
winner_ambiguous: "the winner {text!r} may be a position or a model's name. Write model_a or model_b."
winner_unreadable: "cannot read the winner {text!r}. Write model_a, model_b, tie, {model} or {opponent}."
not_zero_or_one: "`{name}` must be 0 or 1, not {cell!r}."
several_winners: "more than one of {one_hot} is marked."
recorded_failure: "the file records a failure"
item_code_newer: "was written by a newer judgebench. Upgrade it"
item_code_changed: "is missing or was changed. Copy it again from the sheet that the run wrote"
store_damaged: "{path}: holds a battle or a label that is damaged."
store_labels_hint: " Its labels are on answers={run_folder}."
store_has_no_battle: "{path}: holds no battle with a vote that counts.{hint}"
labels_of_other_answers: "{path}: its labels were made on the run in {run_folder}, and {model} gives another answer to question {question_id} here. Use them with that run's answers only."
not_a_store: "{path}: is not a store that task=arena wrote."
store_newer: "{path}: has format version {version}, and this judgebench reads up to {store_version}. Upgrade it."
no_such_file: "{path}: No such file."
store_unreadable: "{path}: cannot be read as an arena store ({error})."
store_suffix: "arena.store={path} must end in .db, .sqlite or .sqlite3."
store_unopenable: "{path}: cannot be opened as an arena store ({error})."
not_an_answer_row: "not a row of answers.jsonl (`{loc}`: {msg})."
answer_row_lacks_text: "the status is ok, but there is no `text`."
no_answer_matches: "{paths}: no answer matches a question. The answers are for {answers_unmatched}; the questions are {by_id}.\nFor questions of your own, fill a `question` column, or give columns.question=YOUR_COLUMN or questions=."
too_many_turns_answered: "answers more turns than the {count} that question {id} has."
earlier_turn_failed: "an earlier turn failed"
turn_unanswered: "question {id} has an answer to a later turn, but none to turn {turn}."
model_on_id: "{model} on {id}"
workbook_not_copied: "{path}: export=workbook cannot copy it ({error}). Use export=xlsx."
later_turn_needs_id: "a later turn needs a question id, or its turn 1 in a row above."
cell_empty: "the {name} is empty."
column_not_found: "no {name} found among the columns {values}. Name a column `{name}`, or give columns.{name}=YOUR_COLUMN."
turn_given_twice: "this turn is given twice. Give every row a question id."
answer_column_not_found: "columns.answer names {header!r}, but the columns are {values}."
own_questions: "your own questions"
answers_to_several_sets: "{paths}: the answers are to different sets of questions ({names})."
turns_hold_the_question: "`turns` holds the question itself. Is this a file of questions?"
answer_to_absent_turn: "answers turn {turn}, but question {id} has {turns:# turn|# turns}."
answer_is_a_marker: "the file has {failure_marker} for this answer"
question_empty: "the question is empty."
batch_request_failed: "the batch request failed: {parts}"
batch_result_empty: "the batch result holds no answer (status {response})"
promptfoo_tests: "{path}: is a sheet of promptfoo tests, and holds no answers. Give it as questions= with a model=, or add an `answer` column."
id_taken: "the id {id} is already used in {place}."
turn_skipped: "question {question_id} has a turn {asked} but no turn {gap}."
temperature_negative: "`required_temperature` cannot be negative."
references_per_turn: "has {texts:# reference|# references} for a question of {turns:# turn|# turns}. Give one for each turn."
no_reference_matches: "{path}: no reference matches a question by id or wording ({unmatched})."
limit_too_low: "limit must be at least 1, not {limit}."
answer_only_reasoning: "the answer is only reasoning, so it was probably cut off"
answer_only_tool_call: "the turn is only a tool call, with no text to judge"
answer_ended_badly: "the answer ended with finish_reason {ending}"
answer_is_error: "the file has ERROR for this answer"
message_incomplete: each of `messages` needs a `role` and a `content`. For another layout, give layout=FILE.py:FUNCTION.
role_unknown: unknown role {role!r} in `messages`; use system, user, assistant or tool, or give layout=FILE.py:FUNCTION.
choices_unreadable: "`choices` must look like [{{\"turns\": [\"the first answer\", ...]}}]."
list_not_json: "`{column}` starts like a list, but is not valid JSON."
folder_has_no_tables: "{folder}: holds no {own_name}, nor other tables ({suffixes})."
cannot_write: "Cannot write {path}: {cause}. Replies are cached, so a rerun repeats no call."
folder_of_another_run: "{path} holds a different run. Choose another output_dir, or remove that one."
parquet_unreadable: "{path}: not a readable Parquet file ({error})."
encoding_unknown: "unknown encoding {encoding!r}; try utf-8, cp932, cp1252 or utf-16"
save_as_utf8: "Save it as UTF-8."
row_not_an_object: "expected an object with named fields, not {record!r}."
no_rows: "{path}: has no rows of data."
json_is_utf8: "JSON must be saved as UTF-8."
other_encodings: "For Shift_JIS give encoding=cp932; also known are cp1252 and utf-16."
file_type_unread: "{path}: cannot read this type of file. Save it as one of {suffixes}."
folder_not_a_file: "{path}: is a folder, and a file is needed."
file_too_large: "{path}: is over the limit of {max_file_bytes} MB."
not_in_encoding: "{path}, line {line}: is not {encoding} text. {advice}"
file_unreadable: "{path}: cannot be read ({error})."
line_not_an_object: "{path}, line {number}: {cause} Each line must hold one whole object."
nested_too_deep: "nested deeper than the limit of {max_nesting} levels."
not_json: "not valid JSON ({error})."
text_too_long: "{path}, {place}: a text is over the limit of {max_text_length:,} characters."
columns_of_one_name: "the columns {headers!r} and {key!r} have the same name. Rename one."
row_newer: "has format_version {version:g}, and this judgebench reads up to {format_version}. Upgrade it."
so_many_cells: "{max_cells:,} cells"
so_many_rows: "{max_rows:,} rows"
unpacks_too_large: "{path}: unpacks to more than the limit of {passed}."
in_sheet: ", sheet {name}"
not_a_number: "`{column}` must be a number, not {text!r}."
turn_not_whole: "`turn` must be a whole number from 1, not {turn:g}."
cell_too_long: "a cell is over the limit of {max_text_length:,} characters, or its quote is never closed"
quote_not_closed: "a quoted cell is not closed properly. A quote inside a quoted cell is written twice (\"\")"
markdown_in_csv: "this row is Markdown (a code fence or a rule), not data. Keep only the header and its rows"
trouble_in_row: "{path}, row {number}: {cause}."
sheets_absent: "{path}: sheets= names {absent}, but the visible sheets with cells are {there}."
place_of_sheet: "{path}, sheet {name}"
header_repeated: "{place}, row {header_number}: more than one column is named {twice}."
more_cells_than_headers: "{place}, row {number}: more cells than the header in row {header_number} has names. Name every column, and in CSV put quotes around text that holds the delimiter."
format_of_inspect: "an Inspect log. Convert it: inspect log dump LOG | jq '.eval.model as $m | [.samples[] | {{id, messages, model: $m, reference: .target}}]' > answers.json"
format_of_label_studio: "a Label Studio export. Export it as CSV or JSON-MIN, and name your columns: columns.score=YOUR_RATING or columns.winner=YOUR_CHOICE."
format_of_promptfoo: "promptfoo's results. Convert them: jq '[.results.results[] | {{question: .prompt.raw, answer: .response.output, model: .provider.id}}]' FILE > answers.json"
format_of_harness: "lm-evaluation-harness's samples. Convert them: jq -c '{{id: .doc_id, question: .doc.YOUR_FIELD, answer: .filtered_resps[0], reference: .target}}' FILE > answers.jsonl"
format_unread: "{path}: cannot read {advice}"
archive_unread: "{path}: cannot read {inspect}"
workbook_unreadable: "{path}: not a readable xlsx workbook ({error}). Save it again, with no password."
cell_cut: " [… cut: too long for a cell]"
numbered_row: "row {number}"
numbered_line: "line {number}"
numbered_item: "item {number}"
numbered_answer: "answer {number}"
allowed_number: "a number"
allowed_range: "a number from {low:g} to {high:g}"
row_lacks_kind: "the mode {mode!r} needs a `kind`: grade, preference or mark."
row_has_opponent: "the mode is {mode}, but there is an `opponent`."
row_lacks_opponent: "the mode is {mode}, but there is no `opponent`."
failed_row_has_verdict: "the status is failed, but there is a verdict."
row_lacks_preference: "the status is ok, but there is no `winner`."
row_lacks_grade: "the status is ok, but there is no `score`."
row_lacks_mark: "the status is ok, but there is no `passed`."
log_unreadable: "(This conversation could not be read.)"
log_one_sided: "the log lacks the user's words or the assistant's reply."
call_without_name: "a tool call names no tool."
result_without_call: "the tool result {id} belongs to no call."
open_ended_not_paired: "In {ids} the user's words differ between conversations, so their turns cannot be compared in pairs. Mark each with judge=rubric, and compare the runs with task=compare."
expected_call_unreadable: "{item} is no call: write a tool's name, or {{\"name\": ..., \"arguments\": ...}} as JSON"
check_option_unused: "the check {check} takes no `match`, and only checks of tools take `only`"
check_needs_a_column: "the check {check} needs a `column`"
no_steps: "nothing records whether this answer called a tool"
not_true_or_false: "{column} is {value!r}, which is neither true nor false"
steps_unknown: "The rubric checks tool calls, but the answers to {ids} have no record of any. Give chat logs with their calls; if the bot made none, list its `tools` in the rows."
fastchat_needs_fixed_turns: "export=fastchat needs the same user's messages in every try of a case. Use export=xlsx or export=failures."
fastchat_drops_steps: "FastChat's layout has no place for tool calls, so its answer files hold the words alone."
question_column_unknown: 'there is no `question` column. The columns are {headers}.

  Name yours with columns.question=YOUR_COLUMN, give questions=, or rewrite each row with layout=FILE.py:FUNCTION. If these are answers to a benchmark, name it: benchmark=mt_bench.'
history_with_calls: its earlier turns hold calls of tools, which cannot be sent to a model as a fixed history
history_not_pairs: '`history` must be a list of [question, answer] pairs'
preference_side_is_a_list: '`{name}` is a list of {count} texts. Give each pair of answers a row of its own'
layout_raised: 'layout={layout} raised {exception}: {error}'
layout_gave_no_row: layout={layout} must return a dict, a list of dicts, or None for a row to leave out.
layout_needs_a_file: layout= rewrites the rows of your own answers= or questions=, and this run reads neither.
filter_needs_traces: trace_filter= chooses among traces, so it needs answers=traces:EXPERIMENT.
trace_filter_unusable: 'MLflow does not take trace_filter: {error}'

# Notes on files
columns_unseen: 'The judge does not see these columns: {names}. To show one, list it in a rubric''s `context`, name it in a template of your
  own (judge.prompts=FILE), or map it: columns.reference=NAME.'
answer_columns_unused: "These columns of the answers are not shown to the judge: {names}. To show one, put it with the questions."
assertions_unused: "{path}: promptfoo's assertions ({names}) are not used as checks. Write them as a rubric to have them
  marked."
half_characters: '{path}: half of a character (a lone surrogate) is read as U+FFFD.'
lists_as_turns: "{path}: in {count:# row|# rows}, a list in a cell is read as the turns of a conversation: {names}."
structures_as_text: "{path}: in {count:# row|# rows}, the question or reference is a list or an object, and is shown as its JSON text: {names}."
answers_structured: "{count:# answer is a list or an object, and is|# answers are lists or objects, and are} judged as text, including the brackets: {names}. If that only wraps the answer, put the text alone in the column."
answers_listed: "{count:# answer is a list, which is|# answers are lists, which are} read as one answer for each turn: {names}."
answers_only_reasoning: "{count:# answer holds|# answers hold} only reasoning, probably because {count:it was|they were} cut off, and {count:counts|count} as failed: {names}."
answers_reasoning_hidden: "{count:# answer begins|# answers begin} with reasoning, which the judge does not see: {names}."
answers_reasoning_kept: "{count:# answer holds|# answers hold} a reasoning marker that may be part of the answer, so the judge sees it: {names}."
ideal_context_set_aside: "{path}: as in DeepEval, the passages are `retrieval_context`. The column `context` is read as
  `reference_contexts`."
read_as_shaberi: '{path}: as in Shaberi, ModelAnswer is the answer and {other} is the reference.'
which_is_the_answer: '{path}: either ModelAnswer or {other} could be the answer to judge. Give columns.answer=ModelAnswer
  columns.reference={other}, or else columns.reference=ModelAnswer.'
logs_malformed: "{path}: {count:# conversation|# conversations} could not be read, and {count:counts as a failed answer|count as failed answers}: {names}."
named_column_nowhere: "columns= names {names}, but none of the run's files has such a column."
parts_unread: 'Some parts of the log are not understood: {names}. A judge sees them as they are written, and a check that they could change is left unjudged. To turn each row into our layout, give layout=FILE.py:FUNCTION.'
layout_left_out: 'layout={layout} left out these rows: {names}.'
logs_end_on_a_call: "{path}: in these conversations the last turn has calls but no reply, as if the agent had stopped: {names}. They are judged as they stand. To fail them, add a check such as `regex` with the value \\S and `scope: last_turn`."

# Questions and answers
downloading: Downloading {url} ({credit}; {license})
question_rows_differ: Rows for one question differ in {names}; the judge sees the first row's.
only_questions_used: '{path}: only the questions are used. To judge the answers in it, give it as answers=.'
references_unmatched: "{path}: {count:# reference matches|# references match} no question: {names}."
references_replaced: '{path}: a later reference replaces an earlier one for question {names}.'
named_column_absent: '{path} has no column {names}, which `columns` names.'
one_sheet_read: "{path}: read {sheet}, and not these sheets: {names}."
answers_unmatched: "{count:# row|# rows} of answers {count:matches|match} no question and {count:is|are} left out: {names}."
answers_replaced: "{count:# row|# rows} of answers {count:replaces|replace} an earlier row for the same model and question: {names}."
answers_reworded: "{count:# answer was|# answers were} given to another wording of the question, and {count:is|are} judged against that: {names}."
answers_short: "{count:# conversation has|# conversations have} fewer turns than {count:its|their} question; only those turns are judged: {names}."
answers_empty: "{count:# answer is|# answers are} empty, and judged as such: {names}."
answer_columns_guessed: 'With no `answer` column, these are read as one model each: {names}. To say which are answers, give
  columns.answer=NAME,NAME; the others become fields for the judge.'

# Recorded verdicts
rows_unlabelled: "{count:# row has|# rows have} no vote or grade, and {count:is|are} skipped: {names}."
not_people: "These raters in votes= are models, and count as judges, not as people: {names}. If one is a person, name them in human_raters=."
no_conversation: "{count:# conversation is not a list|# conversations are not lists} of messages, so only the votes are used: {names}."
battles_flagged: "Battles in which a model named itself are left out: {names}."
items_skipped: "Items that people skipped have no label; if they were the hard ones, the sample is not random: {names}."
votes_elsewhere: "Votes on questions that the judge did not see are left out: {names}."
battles_and_labels: "People's figures pool the battles and the labels of {names}. One store for each keeps them apart."
shared_ids: "{count:# question id stands|# question ids stand} for different questions in different runs, so each wording gets its own suffix. Rows that record no wording match none of them: {names}."
lookalikes: "These names differ only in case, width or a final stop, and are not joined: {names}."
verdicts_replaced: "{count:# row replaces|# rows replace} an earlier row for the same rater and item: {names}."
self_play: "{count:# row compares|# rows compare} a model with itself, and {count:is|are} skipped: {names}."
other_answer: "{count:# answer replaces|# answers replace} a different, earlier one by the same model: {names}."
not_criteria: "{file}: these columns hold text, and are not criteria: {columns}."
unknown_criteria: "These criteria in votes= are not the judge's, so they enter no agreement: {theirs}. The judge's are {ours}."
stale_labels: "{count:# label is|# labels are} left out, because {count:it was|they were} made on other answers than this run's: questions {questions}."
people_counted: "{count:# rater is counted as a person|# raters are counted as people}: {names}. If one is a model, name it in model_raters=."
raters_unmatched: "model_raters= or human_raters= names {names}, which no rater matches."
marks_name_a_try: "a sheet of your own can mark only a case's first try. To label several tries, use label_sheet.items or the labelling site."

# Workbooks
sheets_read: '{path}: cases are read from the sheets {names}.'
ids_by_sheet: '{path}: ids repeat between sheets, so each begins with its sheet''s name.'
number_is_no_id: '{path}: {column} does not give each case one number of its own, so it is not taken as the id.'
numbered_rows_skipped: "{path}: {count:# row holds|# rows hold} only a number or a heading, and {count:is|are} skipped: {names}."
earlier_marks_unread: '{path}: the columns that an earlier export=workbook added are not read.'
first_row_of_case: '{path}: the rows of one case differ in {names}. Its first row counts.'
columns_understood: '{path}: {columns}. To change one, give columns.question=NAME or the like.'
column_is_id: '{name} is the id'
column_is_question: '{name} is the question'
column_is_answer: '{name} is the answer'
column_is_category: '{name} is the category'
column_is_model: '{name} is the model'
column_is_remark: '{name} is a remark'
column_is_checklist: '{name} is the checklist'
column_is_reference: '{name} is the reference'
column_is_points: '{name} is the reference, and its points the checklist'
column_is_other: '{name} is a further column'
rubric_columns_unused: '{path}: these columns of the rubric are not used: {names}.'
rubric_lines_skipped: '{path}: headings and notes are not criteria: {names}.'
workbook_not_kept: 'marked.xlsx cannot keep all of your workbook: {parts}. Your own file is not changed.'
not_kept_shapes: shapes and text boxes are lost
not_kept_charts: charts lose some formatting
not_kept_controls: controls, slicers, embedded objects, pictures in cells and comment threads are lost
not_kept_extensions: sparklines, and newer kinds of drop-down list and conditional format, are lost
not_kept_pictures: EMF and WMF pictures are lost, and SVG pictures become bitmaps
not_kept_page_pictures: pictures in headers, footers and backgrounds are lost
not_kept_furigana: furigana are lost
not_kept_comment_sizes: comments lose their size and formatting
not_kept_labels: the sensitivity label is lost, so label the copy before you share it
not_kept_custom_xml: custom XML parts, such as a document library's properties, are lost
not_kept_connections: data connections and queries are lost
not_kept_print_area: a print area of whole columns or rows, or from a formula, is lost, so the whole sheet prints
no_columns_left: '{path}: the sheet {name} is used as far as column {column}, which leaves too little room for the marks.
  Clear or unmerge the cells at its right, or use export=xlsx.'
table_cannot_grow: '{path}: on the sheet {name}, the table {table} cannot take in the marks, since {cells} beside it is
  merged or is another table. Move that, or use export=xlsx.'
marks_cut: "marked.xlsx: the sheet {name} has no room for the last {count:column|# columns} of marks. export=xlsx has them all."
not_kept_results: formulas have no result until a spreadsheet program calculates them
totals_skipped: "{place}: {count:# row holds|# rows hold} totals, and {count:is|are} skipped: {names}."
hidden_rows_read: "{place}: {count:# row is|# rows are} hidden, and {count:is|are} read like the others: {names}. Delete a row to leave it out."
struck_rows_read: "{place}: {count:# row has|# rows have} struck-through cells, and {count:is|are} read like the others: {names}. Delete a row to leave it out."
error_cells: "{place}: {count:# cell holds|# cells hold} a spreadsheet error, and so {count:has|have} no value: {names}. Correct or clear {count:it|them}."
sheet_of_cases_unread: '{path}: the sheet {name} looks like cases, but is not read: {why}. Correct it, or choose the sheets
  yourself, as in sheets=[{read}].'
sheet_hidden: it is hidden
sheet_without_column: it has no column {name}
sheet_header_mistyped: its header {typed} may be meant as {name}
sheet_header_differs: its header is unlike that of the sheets that are read

# Traces
traces_experiment_absent: "The MLflow store {store} has no experiment \"{name}\". Set tracking_uri= to the store that your app traces to."
traces_none: "The experiment \"{name}\" holds no traces."
traces_stand_alone: "answers=traces: takes one experiment, which brings its own questions. Leave out other answers, questions= and benchmark=."
trace_failed: "trace {id}: {cause}"
trace_unreadable: "its spans could not be read ({cause})"
trace_unfinished: "it has not ended, or its root span is missing"
trace_in_error: "it ended in an error"
trace_without_input: "its root span records no input"
trace_without_output: "its root span records no output"
traces_failed: "{count:# trace|# traces} failed or could not be read: {names}. Each counts as a failed answer, as do the later turns of its session."
traces_as_json: "In {count:# trace|# traces} the input or output is no known kind of message, so the judge sees it as JSON: {names}."
traces_lack_history: "{count:# trace was|# traces were} sent earlier messages that no trace of the same session holds, and the judge does not see those: {names}."
trace_arguments_unused: "The judge does not see {count:# other argument|# other arguments} of the traced app: {names}."
traces_assessed: "{count:# assessment is|# assessments are} on {traces:# trace|# traces} of the MLflow experiment \"{name}\"."
export_needs_evaluate: "export={kind} needs task=evaluate and a judge of single answers."
export_needs_traces: "export=traces puts verdicts on the traces that were judged, so it needs answers=traces:EXPERIMENT."
failures_need_marks: "export=failures needs cases that pass or fail, and a grade does neither. Use judge=rubric or judge=factcheck."
failures_would_overwrite: "export=failures would overwrite {path}, which holds this run's questions. Choose another output_dir."
failures_written: "{name} holds {count:# failed case|# failed cases}. Give it as questions= to ask {count:it|them} again."
failures_none: "No case failed, so {name} is empty."
failures_lack_columns: "{name} leaves out the columns that are about the earlier answer: {columns}."
failures_lack_unjudged: "{count:# case|# cases} went unjudged, and {count:is|are} not in {name}: {ids}."
span_missing: a span is missing

# Samples
samples_pooled: "Several runs hold different answers by the same model and settings. They are pooled as samples: {names}."
repeats_pooled: "The same answers were judged under several seeds. The verdicts are pooled as repeats: {names}."
greedy_once: "{count:# question is|# questions are} asked at temperature 0, so {count:it gets|they get} one sample: {ids}."
first_sample_audited: "The audit uses only the first sample of each answer."

# Exports
no_glyph: "No font here has {characters}, so PDF and PNG charts show � instead. The SVG charts keep the text."
nothing_to_export: "export={kind} wrote nothing, as this run has no table or chart for it."
latex_needs_unicode: "tables.tex holds characters that pdfLaTeX may refuse ({characters}). Compile it with LuaLaTeX and a font that has them."

# Training sets
preferences_need_one_rater: "export=preferences takes one rater's verdicts, and these files have several: {names}."
preferences_of_other_task: export=preferences and export=sft need task=evaluate or task=analyze.
preference_keys_need_export: "these keys need export=preferences."
margin_needs_probabilities: "preferences.margin needs to know by how much an answer won: use grades, a reward model or judge.verdict=logprobs. The verdicts are in the cache."
preferences_written: "{name} holds {count:# pair|# pairs}. The chosen answer is the longer one in {longer} of them."
preferences_none: "{name} is empty. It needs judged pairs, or several graded answers to one question, as generation.samples=4 gives."
preferences_left_out: "{name} leaves out: {causes}."
pairs_tie: "{count:# tie|# ties}"
pairs_inconsistent: "{count} that flipped with the order"
pairs_failed: "{count:# failed verdict|# failed verdicts}"
pairs_margin: "{count} under preferences.margin"
pairs_alone: "{count:# answer|# answers} with no rival after the same conversation"
pairs_unanswered: "{count} whose answers are not available"
pairs_other_history: "{count} whose earlier turns differ, so that the answers share no prompt"
pairs_with_calls: "{count} with calls of tools"
pairs_later_turn: "{count} with a system message or earlier turns, which {count:needs|need} preferences.format=messages"
preference_needs_prompt: "chosen and rejected need a prompt column, or must be lists of messages that begin with the user's."
preference_sides_differ: "chosen and rejected do not answer the same messages of the user's."
dataset_read: "{name} is read as a dataset: {count:# row|# rows} of the split {split}."
dataset_too_large: "{name} is over {megabytes} MB. Take a part, as split='train[:1000]'."
dataset_unreadable: "The dataset {name} cannot be read: {cause}"
dataset_needs_split: "Choose a split of {name} with split=. It has {splits}."
split_needs_dataset: "split= is for a Hugging Face dataset, given as its folder or as hf:NAME, and this run reads none."
needs_train_extra: "This needs {name}. In judgebench's folder, run: scripts/install train"
completions_misfit: "Got {prompts:# prompt|# prompts} and {completions:# completion|# completions}. Give one prompt for each completion, or one for all."
prompt_lacks_question: "Prompt {number} holds no message of the user's."
judge_model_needed: "Give a judge_model. Only a rubric of checks needs none."
rewards_need_rivals: "A judge of pairs gives rewards only to several completions of one prompt."
open_judge_has_settings: "An OpenJudge has its own settings and budget, so pass no other settings with it."
step_not_judged: "The model at step {step} has no figure: {cause}"
sft_written: "{name} holds the best answer to {count} of {total} questions and turns. The rest have no complete answer that reaches {floor} without calling a tool."
sft_needs_values: export=sft needs a grade, a reward or a rubric for each answer, which a judge of pairs does not give.
sft_needs_floor: export=sft and sft.floor go together. The floor is a grade, a reward, or a share of the criteria such as 1.
sft_floor_off_the_scale: sft.floor is off this judge's scale, which is {low:g} to {high:g}.
layouts_mixed: "This row has another tool's layout than {first}. Keep each layout in a file of its own."
logs_end_on_the_user: "{path}: in these conversations the user's last message has no reply: {names}. A judge sees that message, but no check fails on it."
