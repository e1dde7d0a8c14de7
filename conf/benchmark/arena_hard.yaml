# Arena-Hard v0.1 (Li et al. 2024): 500 hard prompts, judged on five levels against gpt-4-0314.
name: arena_hard
plugin: arena_hard
version: v0.1
questions: arena_hard/v0.1/question.jsonl
prompts: arena_hard/v0.1/judge_config.yaml
reference_categories: []
answers:
  gpt-3.5-turbo-0125: arena_hard/v0.1/model_answer/gpt-3.5-turbo-0125.jsonl
  gpt-4-0314: arena_hard/v0.1/model_answer/gpt-4-0314.jsonl
  gpt-4-0613: arena_hard/v0.1/model_answer/gpt-4-0613.jsonl
baseline: gpt-4-0314
judgments:
  - arena_hard/v0.1/battles.jsonl
leaderboard_file: arena_hard/v0.1/leaderboard_20240731.csv
published:
  by: gpt-4-1106-preview
  judges: [gpt-4-1106-preview]
  retired: "2026-10-23"
  protocol: {mode: arena_hard, max_new_tokens: 4096, options: {labels: sole}}
usual:
  judge: arena_hard
  generation: greedy
  generation.max_new_tokens: 4096
