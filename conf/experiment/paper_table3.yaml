# @package _global_
# judgebench experiment=paper_table3 judge_model=...
# The repetitive list, on 23 answers. The judge rewords the lists unless audit.rewriter names another preset.
defaults:
  - override /task: audit

max_turns: 1
paper_tables: [3]
benchmark:
  wrong_references: []
audit:
  probes: [verbosity]
  items: 23
  rewriter: judge
