# @package _global_
# judgebench experiment=paper
# Tables 5, 6 and 8 of Zheng et al. 2023 from the published verdicts. No key, no GPU.
defaults:
  - override /task: analyze

judgments: released
votes: released
raters: expert_*
paper_tables: [5, 6, 8]
benchmark:
  wrong_references: []
