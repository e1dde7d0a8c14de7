sheets_read: '{path}: cases are read from the sheets {names}.'
ids_by_sheet: '{path}: ids repeat between sheets, so each begins with its sheet''s name.'
number_is_no_id: '{path}: {column} does not give each case one number of its own, so it is not taken as the id.'
numbered_rows_skipped: '{path}: {count} row(s) hold only a number or a heading, and are skipped: {names}.'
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
marks_cut: 'marked.xlsx: the sheet {name} has no room for the last {count} column(s) of marks. export=xlsx has them all.'
not_kept_results: formulas have no result until a spreadsheet program calculates them
totals_skipped: '{place}: {count} row(s) hold totals, and are skipped: {names}.'
hidden_rows_read: '{place}: {count} row(s) are hidden, and are read like the others: {names}. Delete a row to leave it out.'
struck_rows_read: '{place}: {count} row(s) have struck-through cells, and are read like the others: {names}. Delete a row to
  leave it out.'
error_cells: '{place}: {count} cell(s) hold a spreadsheet error, and so have no value: {names}. Correct or clear them.'
sheet_of_cases_unread: '{path}: the sheet {name} looks like cases, but is not read: {why}. Correct it, or choose the sheets
  yourself, as in sheets=[{read}].'
sheet_hidden: it is hidden
sheet_without_column: it has no column {name}
sheet_header_mistyped: its header {typed} may be meant as {name}
sheet_header_differs: its header is unlike that of the sheets that are read
