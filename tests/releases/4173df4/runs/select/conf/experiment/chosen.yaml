# @package _global_
defaults:
- override /judge: single
- override /model@judge_model: chosen_judge
judge:
  mode: single
  options: {}
  references: auto
  prompts: builtin
  explain_in: null
  verdict: text
  verdict_pattern: null
  scale: null
  orders: both
  max_new_tokens: 2048
  temperature: 0.0
  rubric: null
  factcheck: false
  few_shot: false
  solve_first: false
  repeats: 1
  examples: null
  rename_assistants: false
