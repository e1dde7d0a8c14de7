# @package _global_
task: train
train:
  base: null          # a Hugging Face id or folder: an encoder, a chat model or a reward model
  teacher: null       # whom to learn from: the judge in judgments=, else the people in votes=
  foreign: null       # votes from elsewhere, with their answers, to test on as well
  held_out: 0.2       # the share of the questions that is kept for the test
  epochs: 2
  learning_rate: null # 2e-5, or 2e-4 with LoRA
  batch_size: 16      # pairs; more where they share their answers
  max_tokens: 512     # of a conversation; longer ones are cut, and counted
  lora: null          # a rank, such as 16; null trains every weight
  device: auto
