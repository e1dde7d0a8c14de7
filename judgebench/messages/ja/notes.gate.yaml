answer_is_empty: "回答が空です。"
answer_absent: "ファイルに回答がありません"
pattern_too_slow: "チェック {name} のパターンが、この回答で {seconds:g} 秒を超えました"
pattern_unmatched: "{text!r} は {pattern!r} に一致しません"
check_column_blank: "列 {column} が空欄のため、チェック {name} はどのケースにも適用されません。"
check_cell_ambiguous: "チェック {name} の列 {column} は、{ids} でリストなのか 1 つの文字列なのか区別できないため、1 つの文字列として扱います。項目は 1 行ずつ書き、1 つの文字列なら先頭に「・」を付けてください。"
formats_not_checked: "チェック {name} は format {formats} を確認できません。スキーマから外すか、jsonschema[format] をインストールしてください。"
sheet_lacks_column: "{place} には、他のシートにある列 {name} がないため、そのケースでは使われません。見出しは {headers} です。"
expected_column_blank: "{place}：列 {name} が空欄のため、何も確認されません。記入するか、列を削除してください。"
column_not_understood: "{place}：列 {name} は期待結果のようですが、確認には使われません。期待結果なら columns.expected={name}、備考なら columns.note={name} を指定してください。"
column_is_turn: "{name} はターン"
latency_unknown: "ルーブリックに応答時間のチェックがありますが、どの回答にも {latency} がありません。チェックを外すか、列を追加してください。"
points_not_marked: "judge={mode} は {ids} のチェックリストや期待結果を確認しません。judge=rubric なら確認します。"
gate_cannot_check: "ゲートは、確認できたものだけを合格にします。{causes}"
compared_run_unchecked: "{named} には確認されていないものがあるため、ゲートに使えません（compare.force=true で続行します）：{causes}"
part_unread: 記録に解釈できない部分 ({part}) があるため、チェックできません
named_in_unread_part: 記録のうち読めていない部分 ({part}) に {value} があるため、チェックできません
call_may_be_of: '{called} の呼び出しは {tool} の呼び出しかもしれません。別のツールなら、両方を `tools` 列に挙げるか、チェックに `exact: true` を付けてください'
tool_unknown: ログにツール {tool} がないため、チェック {name} は決して不合格になりません。最も近い名前は {nearest} です。名前が正しければ、各行の `tools` に加えてください。
only_leaves_nothing: '`only` がすべてのツール ({tools}) を除いてしまうため、チェック {name} は決して不合格になりません。'
check_value_ambiguous: 'チェック {name} の値はリストにも 1 つの文にも読めますが、1 つの文として扱います: {value}。[語1, 語2] または ["1 つの文"] のように角括弧で書いてください。'
cell_format_unknown: '{place}: 次のセルの表示形式は、チェックが表示どおりに読めません: {names}。文字列の形式にしてください。'
tool_has_wildcard: "ツール名にワイルドカードは使えません。ツールを 1 つずつ挙げてください"
regex_matches_all: "パターン {value} はどんな文章にも一致するため、このチェックは決して不合格になりません"
