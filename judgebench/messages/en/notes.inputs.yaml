downloading: Downloading {url} ({credit}; {license})
question_rows_differ: Rows for one question differ in {names}; the judge sees the first row's.
only_questions_used: '{path}: only the questions are used. To judge the answers in it, give it as answers=.'
references_unmatched: '{path}: {count} reference(s) match no question: {names}.'
references_replaced: '{path}: a later reference replaces an earlier one for question {names}.'
named_column_absent: '{path} has no column {names}, which `columns` names.'
one_sheet_read: '{path}: read the sheet(s) {sheet}, and not {names}.'
answers_unmatched: '{count} row(s) of answers match no question and are left out: {names}.'
answers_replaced: '{count} row(s) of answers replace an earlier row for the same model and question: {names}.'
answers_reworded: '{count} answer(s) were given to another wording of the question, and are judged against that: {names}.'
answers_short: '{count} conversation(s) have fewer turns than their question; only those turns are judged: {names}.'
answers_empty: '{count} answer(s) are empty, and are judged as such: {names}.'
answer_columns_guessed: 'With no `answer` column, these are read as one model each: {names}. To say which are answers, give
  columns.answer=NAME,NAME; the others become fields for the judge.'
