columns_unseen: 'The judge does not see these columns: {names}. To show one, list it in a rubric''s `context`, name it in a template of your
  own (judge.prompts=FILE), or map it: columns.reference=NAME.'
answer_columns_unused: 'These columns of the answers reach no prompt: {names}. For the judge to see one, put it with the
  questions.'
assertions_unused: "{path}: promptfoo's assertions ({names}) are not used as checks. Write them as a rubric to have them
  marked."
half_characters: '{path}: half of a character (a lone surrogate) is read as U+FFFD.'
lists_as_turns: '{path}: in {count} row(s), a list in a cell is read as the turns of a conversation: {names}.'
structures_as_text: '{path}: in {count} row(s), the question or reference is a list or an object, and is shown as its JSON
  text: {names}.'
answers_structured: '{count} answer(s) are a list or an object, and are judged as its text, brackets and all: {names}. If that
  only wraps the answer, put the text alone in the column.'
answers_listed: '{count} answer(s) are a list, which is read as one answer for each turn: {names}.'
answers_only_reasoning: '{count} answer(s) hold only reasoning, probably because they were cut off, and count as failed:
  {names}.'
answers_reasoning_hidden: '{count} answer(s) begin with reasoning, which the judge does not see: {names}.'
answers_reasoning_kept: '{count} answer(s) hold a reasoning marker that may be part of the answer, so the judge sees it:
  {names}.'
ideal_context_set_aside: "{path}: as in DeepEval, the passages are `retrieval_context`. The column `context` is read as
  `reference_contexts`."
read_as_shaberi: '{path}: as in Shaberi, ModelAnswer is the answer and {other} is the reference.'
which_is_the_answer: '{path}: either ModelAnswer or {other} could be the answer to judge. Give columns.answer=ModelAnswer
  columns.reference={other}, or else columns.reference=ModelAnswer.'
logs_malformed: "{path}: {count} conversation(s) could not be read, and count as failed answers: {names}."
named_column_nowhere: None of the run's files has the column(s) {names}, which columns= names.
parts_unread: 'Some parts of the log are not understood: {names}. A judge sees them as they are written, and a check that they could change is left unjudged. To turn each row into our layout, give layout=FILE.py:FUNCTION.'
layout_left_out: 'layout={layout} left out these rows: {names}.'
logs_end_on_a_call: "{path}: in these conversations the last turn has calls but no reply, as if the agent had stopped: {names}. They are judged as they stand. To fail them, add a check such as `regex` with the value \\S and `scope: last_turn`."
