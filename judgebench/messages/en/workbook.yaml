prefix: '[judge]'
answer: Answer
verdict: Verdict
turn_verdict: This turn
reason: Reason
reason_for: '{name}: reason'
point: Point
point_reason: "“{point}”\n{reason}"
unjudged: Not judged
not_run: Not run
no_answer: '(No answer: {error})'
turn: 'Turn {number}: '
sample: 'Sample {number}: '
summary: Summary of marks
findings: Findings
all_cases: All cases
by_category: By category
by_criterion: By common criterion
cases: Cases
notes: Notes
key: A case is ○ if everything passed, on every turn and sample, and × if anything failed. "Not judged" means that an answer or a mark is missing, and none failed.
