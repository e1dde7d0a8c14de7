# @package _global_
# judgebench experiment=paper_table2 model=... judge_model=...
# Position and name bias, on two samples of one model for MT-Bench's 80 first turns.
defaults:
  - override /task: audit
  - override /generation: sample

max_turns: 1
paper_tables: [2]
benchmark:
  wrong_references: []
judge:
  references: never
audit:
  probes: [position]
  answers_from: model
