# @package _global_
defaults:
- override /judge: single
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
  cascade_threshold: 1.0
  cascade:
  - backend: openai
    label: dull
    system_prompt: null
    system_prompt_file: null
    chat_template: null
    stop: []
    reasoning_tokens: 0
    name: dull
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
  - backend: openai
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
