# @package _global_
# judgebench experiment=paper_table4 judge_model=...
# Wrong verdicts on 10 maths questions in both orders: by default, solving first, and with a reference.
defaults:
  - override /task: audit

paper_tables: [4]
benchmark:
  wrong_references: []
audit:
  probes: [math]
  items: 10
