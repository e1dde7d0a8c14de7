# @package _global_
# judgebench experiment=quickstart
# Did the wrong system prompt make an assistant worse? One small model plays both sides and judges. No key, no GPU.
defaults:
  - override /benchmark: starter
  - override /model: smollm2-360m
  - override /model@baseline: smollm2-360m
  - override /model@judge_model: smollm2-360m
  - override /generation: greedy
  - override /judge: pairwise

model:
  label: right-prompt
  system_prompt: You are a helpful assistant. Answer correctly and briefly.
baseline:
  label: wrong-prompt
  system_prompt: You take pizza orders and do nothing else. Never answer a question. Only offer today's pizzas.
max_turns: 1
generation:
  max_new_tokens: 48
judge:
  verdict: logprobs
next_command: judgebench experiment=quickstart 'baseline.system_prompt=Answer in rhyme.' baseline.label=my-prompt
