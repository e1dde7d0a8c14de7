task: evaluate
model:
  backend: hf
  label: vicuna
  system_prompt: null
  system_prompt_file: null
  chat_template: vicuna
  stop: []
  reasoning_tokens: 0
  path: lmsys/vicuna-7b-v1.5
  revision: null
  template_options: {}
  tokenizer: sentencepiece
  dtype: auto
  device: auto
  device_map: null
  batch_size: null
  batch_tokens: null
  context_length: null
  trust_remote_code: false
models: []
baseline:
  backend: released
  name: null
  label: null
judge_model:
  backend: openai
  label: sharp
  system_prompt: null
  system_prompt_file: null
  chat_template: null
  stop: []
  reasoning_tokens: 0
  name: sharp
  base_url: http://127.0.0.1:47113/v1
  api_key_env: null
  api_version: null
  concurrency: 8
  timeout: 600.0
  max_retries: 0
  retry_wait: 0.5
  max_tokens_key: null
  omit: []
  logprobs: true
  top_logprobs: 20
  structured_output: true
  extra_body: {}
user_model: null
user:
  max_new_tokens: 512
  temperature: 0.7
generation:
  max_new_tokens: 1024
  temperature: null
  category_temperatures:
    writing: 0.7
    roleplay: 0.7
    stem: 0.1
    humanities: 0.1
    extraction: 0.0
    math: 0.0
    coding: 0.0
    reasoning: 0.0
  default_temperature: 0.7
  top_p: 1.0
  repetition_penalty: 1.0
  num_beams: 1
  no_repeat_ngram_size: 0
  seed: null
  samples: 1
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
  against: null
  pairs: all
  max_pairs: null
  max_new_tokens: 2048
  temperature: 0.0
  rubric: null
  factcheck: false
  few_shot: false
  solve_first: false
  repeats: 1
  jury: []
  jury_weights: []
  cascade: []
  cascade_threshold: null
  examples: null
  rename_assistants: false
benchmark:
  name: mt_bench
  plugin: fastchat
  language: en
  usual: {}
  reference_categories:
  - math
  - reasoning
  - coding
  reference_notice: 13 of MT-Bench's 30 references, written by GPT-4, are reported
    to be wrong. They are kept so that scores compare with the paper's; benchmark=mt_bench_corrected
    has better ones.
  prompts: mt_bench/judge_prompts.jsonl
  baseline: gpt-3.5-turbo
  judgments:
  - mt_bench/model_judgment/gpt-4_single.jsonl
  - mt_bench/model_judgment/gpt-4_pair.jsonl
  votes:
  - mt_bench/votes/human.jsonl
  - mt_bench/votes/gpt4_pair.jsonl
  published:
    by: GPT-4
    judges:
    - gpt-4
    - gpt-4-0613
    protocol: {}
  questions: mt_bench/question.jsonl
  shipped: false
  references: mt_bench/reference_answer/gpt-4.jsonl
  answers:
    alpaca-13b: mt_bench/model_answer/alpaca-13b.jsonl
    claude-v1: mt_bench/model_answer/claude-v1.jsonl
    gpt-3.5-turbo: mt_bench/model_answer/gpt-3.5-turbo.jsonl
    gpt-4: mt_bench/model_answer/gpt-4.jsonl
    llama-13b: mt_bench/model_answer/llama-13b.jsonl
    vicuna-13b-v1.2: mt_bench/model_answer/vicuna-13b-v1.2.jsonl
  answered_questions: null
  reworded: {}
language: null
question: null
questions: null
references: null
answers:
- graded.csv
judgments: []
votes: []
raters: null
model_raters: []
human_raters: []
votes_are_random: false
wanted_width: null
export: []
label_sheet:
  items: null
  unsure: null
  format: xlsx
preferences:
  margin: 0.0
  format: messages
split: null
paper_tables: []
encoding: utf-8
columns: {}
sheets: []
limit: 2
max_turns: null
seed: 0
max_failure_rate: 0.2
dry_run: false
budget_usd: null
sweep_budget_usd: null
early_stop: null
detect: null
local_only: false
output_dir: runs/chosen
cache_dir: cache
data_dir: null
experiment_name: judgebench
next_command: null
gate:
  min_case_pass_rate: null
  min_score: null
  min_pass_k: null
  k: null
  critical: null
ray:
  replicas: null
  gpus_per_replica: null
  address: null
  chunk_size: 64
  start_timeout: 300.0
