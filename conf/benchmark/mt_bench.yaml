# MT-Bench (Zheng et al. 2023): 80 two-turn questions, with GPT-4's references where they are right, and the paper's prompts.
name: mt_bench
plugin: fastchat
language: en
questions: mt_bench/question.jsonl
references: mt_bench/reference_answer/gpt-4.jsonl
# GPT-4's answers to these are wrong, so the question file's own references stand in. [] brings GPT-4's back.
wrong_references: [104, 105, 109, 111, 113, 114, 120, 124, 125, 126, 128]
prompts: mt_bench/judge_prompts.jsonl
answers:
  alpaca-13b: mt_bench/model_answer/alpaca-13b.jsonl
  claude-v1: mt_bench/model_answer/claude-v1.jsonl
  gpt-3.5-turbo: mt_bench/model_answer/gpt-3.5-turbo.jsonl
  gpt-4: mt_bench/model_answer/gpt-4.jsonl
  llama-13b: mt_bench/model_answer/llama-13b.jsonl
  vicuna-13b-v1.2: mt_bench/model_answer/vicuna-13b-v1.2.jsonl
baseline: gpt-3.5-turbo
judgments:
  - mt_bench/model_judgment/gpt-4_single.jsonl
  - mt_bench/model_judgment/gpt-4_pair.jsonl
votes:
  - mt_bench/votes/human.jsonl
  - mt_bench/votes/gpt4_pair.jsonl
published:
  by: GPT-4
  judges: [gpt-4, gpt-4-0613]
  retired: "2026-10-23"
