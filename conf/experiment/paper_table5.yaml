# @package _global_
# judgebench experiment=paper_table5 judge_model=...
# Your judge on the very comparisons that the experts voted on, as a new row of Table 5.
defaults:
  - override /judge: pairwise

answers: released
votes: released
raters: expert_*
paper_tables: [5]
benchmark:
  wrong_references: []
judge:
  pairs: voted
