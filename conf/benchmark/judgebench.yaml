# JudgeBench (Tan et al. 2025): tests a judge on 350 pairs written by GPT-4o, of which one response is right.
name: judgebench
plugin: judgebench_pairs
language: en
pairs: judgebench_pairs/gpt-4o-2024-05-13.jsonl
prompts: arena_hard/v0.1/judge_config.yaml   # the paper's choice
reference_categories: []
judgments:
  - judgebench_pairs/outputs/o1-mini-2024-09-12.jsonl
  - judgebench_pairs/outputs/Skywork-Reward-Gemma-2-27B.jsonl
published:
  by: JudgeBench
  judges: []
  protocol: {mode: arena_hard, max_new_tokens: 4096, options: {labels: sole}}
usual:
  judge: arena_hard
  answers: released
