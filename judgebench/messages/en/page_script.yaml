people: People
versus: "{model} vs {opponent}"
turn: "Turn {turn}"
reference: Reference answer
showing: "Questions {first}–{last} of {total}"
no_match: No question matches.
disagrees: disagrees with people
truncated: cut short
won: the chosen model won
lost: the chosen model lost
decided: has a winner
tie: tie
inconsistent: changed with the order
high: high grade
middle: middling grade
low: low grade
met: ○ pass
unmet: × fail
failed: "? error, not judged"
unanswered: "? no answer"
case_unmet: "× fail"
case_unjudged: "? not judged"
case_met: "○ pass"
checklist: "Checklist"
reason: "Reason"
error: "Error"
seen_columns: "Columns that the judge saw"
answer_of: "Answer of {model}"
more: "and {count} more"
showing_cases: "Cases {first}–{last} of {total}"
no_match_cases: "No case in this list matches."
critical: "critical"
