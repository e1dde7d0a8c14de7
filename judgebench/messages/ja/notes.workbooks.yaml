sheets_read: '{path}: シート {names} からケースを読み込みます。'
ids_by_sheet: '{path}: シート間で ID が重複しているため、ID の先頭にシート名を付けます。'
number_is_no_id: '{path}: 列 {column} はケースと一対一に対応していないため、ID としては使いません。'
numbered_rows_skipped: '{path}: 番号や見出しだけの {count} 行を読み飛ばします: {names}。'
earlier_marks_unread: '{path}: 以前の export=workbook が追加した列は読み込みません。'
first_row_of_case: '{path}: 同じケースの行で {names} が異なります。最初の行の値を使います。'
columns_understood: '{path}: 列を次のように読み込みます。{columns}。変更するには columns.question=列名 のように指定してください。'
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
rubric_columns_unused: '{path}: ルーブリックの列 {names} は使いません。'
rubric_lines_skipped: '{path}: 見出しと注記は観点として扱いません: {names}。'
workbook_not_kept: 'marked.xlsx には引き継げないものがあります: {parts}。元のファイルは変更しません。'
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
totals_skipped: '{place}: 集計の {count} 行を読み飛ばします: {names}。'
hidden_rows_read: '{place}: 非表示の {count} 行も、ほかの行と同じように読み込みます: {names}。除外するには行を削除してください。'
struck_rows_read: '{place}: 取り消し線のある {count} 行も、ほかの行と同じように読み込みます: {names}。除外するには行を削除してください。'
error_cells: '{place}: {count} 個のセルはエラー値のため、値がないものとして扱います: {names}。修正するか、空にしてください。'
sheet_of_cases_unread: '{path}: シート {name} はケースの表のようですが、読み込みません（{why}）。シートを修正するか、sheets=[{read}] のように読み込むシートを指定してください。'
sheet_hidden: 非表示になっています
sheet_without_column: 列 {name} がありません
sheet_header_mistyped: 見出し {typed} は {name} の誤りかもしれません
sheet_header_differs: 読み込むシートと見出しが異なります
