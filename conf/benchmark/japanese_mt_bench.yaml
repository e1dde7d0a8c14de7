# Japanese MT-Bench (Stability AI): 80 two-turn questions, with the human-annotated references and its own prompts.
name: japanese_mt_bench
plugin: fastchat
language: ja
questions: japanese_mt_bench/question.jsonl
references: japanese_mt_bench/reference_answer/base-gpt4o-with-human-annotation.jsonl
prompts: japanese_mt_bench/judge_prompts.jsonl
answers:
  gpt-4: japanese_mt_bench/model_answer/gpt-4.jsonl
  gpt-4o: japanese_mt_bench/model_answer/gpt-4o.jsonl
  japanese-stablelm-instruct-alpha-7b: japanese_mt_bench/model_answer/japanese-stablelm-instruct-alpha-7b.jsonl
# The released judgments show that this model answered an older wording of these questions.
reworded:
  japanese-stablelm-instruct-alpha-7b: [
    3, 11, 27, 28, 30, 32, 33, 35, 39, 43, 44, 45, 46, 48, 49, 50, 53, 55,
    56, 57, 58, 59, 60, 62, 63, 64, 65, 66, 67, 68, 70, 73, 74, 75, 80]
baseline: gpt-4o
judgments:
  - japanese_mt_bench/model_judgment/gpt-4_single.jsonl
published:
  by: GPT-4
  judges: [gpt-4, gpt-4-0613]
  retired: "2026-10-23"
