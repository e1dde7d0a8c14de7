# Arena-Hard v2.0's 500 hard prompts, in coding and maths, judged on five levels against o3-mini.
name: arena_hard_v2
plugin: arena_hard
version: v2.0
questions: arena_hard/v2.0/question.jsonl
category: hard_prompt
prompts: arena_hard/v0.1/judge_config.yaml   # the hard prompts kept v0.1's text
reference_categories: []
answers:
  o3-mini-2025-01-31: arena_hard/v2.0/model_answer/o3-mini-2025-01-31.jsonl
baseline: o3-mini-2025-01-31
published:
  by: gpt-4.1
  judges: [gpt-4.1, gpt-4.1-2025-04-14]
  retired: "2027-01-14"
  style_controlled_by: Gemini 2.5
  protocol: {mode: arena_hard, max_new_tokens: 16000, options: {labels: last}}
usual:
  judge: arena_hard
  judge.max_new_tokens: 16000
  judge.options.labels: last
  generation: greedy
  generation.max_new_tokens: 8192   # v2.0 leaves this to each entrant
