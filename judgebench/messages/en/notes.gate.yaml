answer_is_empty: "The answer is empty."
answer_absent: "the files hold none"
pattern_too_slow: "the pattern of the check {name} took over {seconds:g} seconds on this answer"
pattern_unmatched: "{text!r} does not match {pattern!r}"
check_column_blank: "The check {name} applies to no case, as the column {column} is blank."
check_cell_ambiguous: "For the check {name}, the column {column} of {ids} may be a list or one text, and is taken as one text. Put each item on a line of its own, or begin a single text with a bullet."
formats_not_checked: "The check {name} cannot check the format {formats}. Remove it from the schema, or install jsonschema[format]."
sheet_lacks_column: "{place} has no column {name}, which another sheet has, so its cases go without it. Its headers are {headers}."
expected_column_blank: "{place}: the column {name} is blank, so it checks nothing. Fill it in or remove it."
column_not_understood: "{place}: the column {name} looks like expected results, but is not checked. If it is, give columns.expected={name}; if it is a remark, columns.note={name}."
column_is_turn: "{name} is the turn"
latency_unknown: "The rubric checks the latency, but no answer has a {latency}. Remove that check, or add the column."
points_not_marked: "judge={mode} does not check the checklist or expected results of {ids}. judge=rubric does."
gate_cannot_check: "A gate passes only what it has checked. {causes}"
compared_run_unchecked: "{named} left something unchecked, so no gate can rest on it (compare.force=true goes on): {causes}"
part_unread: its record has a part that was not understood ({part}), so this cannot be checked
named_in_unread_part: '{value} stands in a part of its record that was not read ({part}), so this cannot be checked'
call_may_be_of: 'its call of {called} may be a call of {tool}. If they are different tools, list both in a column `tools`, or give the check `exact: true`'
tool_unknown: The check {name} could never fail, as the logs know no tool {tool}. The nearest is {nearest}. If the name is right, add it to the rows' `tools`.
only_leaves_nothing: 'The check {name} could never fail, as its `only` leaves out every tool: {tools}.'
check_value_ambiguous: 'The value of the check {name} may be a list or one text, and is taken as one text: {value}. Write it in brackets, as [first, second] or ["one text"].'
cell_format_unknown: '{place}: these cells have a format that a check cannot read as it is shown: {names}. Format them as text.'
tool_has_wildcard: "a tool's name takes no wildcard, so list each tool"
regex_matches_all: "the pattern {value} matches every text, so the check could never fail"
