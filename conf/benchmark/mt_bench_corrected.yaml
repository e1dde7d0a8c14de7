# MT-Bench as corrected by Inflection AI: four questions reworded, and the short references in the questions file.
name: mt_bench_corrected
plugin: fastchat
language: en
questions: mt_bench/question_corrected.jsonl
answered_questions: mt_bench/question.jsonl
prompts: mt_bench/judge_prompts.jsonl
answers:
  alpaca-13b: mt_bench/model_answer/alpaca-13b.jsonl
  claude-v1: mt_bench/model_answer/claude-v1.jsonl
  gpt-3.5-turbo: mt_bench/model_answer/gpt-3.5-turbo.jsonl
  gpt-4: mt_bench/model_answer/gpt-4.jsonl
  llama-13b: mt_bench/model_answer/llama-13b.jsonl
  vicuna-13b-v1.2: mt_bench/model_answer/vicuna-13b-v1.2.jsonl
baseline: gpt-3.5-turbo
