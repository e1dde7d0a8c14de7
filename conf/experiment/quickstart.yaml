# @package _global_
# judgebench experiment=quickstart
# One small model plays a shop's help bot, with and without the shop's facts, and a larger one judges. No key, no GPU.
defaults:
  - override /benchmark: starter_shop
  - override /model: smollm2-360m
  - override /model@baseline: smollm2-360m
  - override /model@judge_model: smollm2-1.7b
  - override /generation: greedy
  - override /judge: pairwise

model:
  label: with-facts
  system_prompt: >-
    You answer customers of a bike rental shop, in one short sentence.
    The shop is on Alder Street, and its manager is Noor Haddad. It opens at 7 a.m. and is closed on Wednesdays.
    A city bike costs 14 dollars a day, and a tandem 33 dollars. The deposit is 60 dollars. A lost key costs 9 dollars.
    The minimum age is 15. All bikes are orange and come with a free helmet. The guided tour goes to the old lighthouse.
baseline:
  label: without-facts
  system_prompt: You answer customers of a bike rental shop, in one short sentence.
generation:
  max_new_tokens: 32
judge:
  verdict: logprobs
next_command: judgebench experiment=quickstart 'baseline.system_prompt=Say that you do not know.' baseline.label=my-prompt
