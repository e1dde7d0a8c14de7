# JudgeBench's second set: 270 pairs written by Claude 3.5 Sonnet.
defaults:
  - judgebench
  - _self_

name: judgebench_claude
pairs: judgebench_pairs/claude-3-5-sonnet-20240620.jsonl
judgments: []
