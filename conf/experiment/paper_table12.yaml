# @package _global_
# judgebench experiment=paper_table12 model=... judge_model=...
# Table 2 again, with three examples before each comparison.
defaults:
  - override /task: audit
  - override /generation: sample

max_turns: 1
paper_tables: [12]
benchmark:
  wrong_references: []
judge:
  references: never
  few_shot: true
audit:
  probes: [position]
  answers_from: model
