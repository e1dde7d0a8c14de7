# Japanese Vicuna QA (Kyoto University): 80 one-turn questions, with GPT-4's references for coding and math.
name: ja_vicuna_qa
plugin: fastchat
language: ja
questions: ja_vicuna_qa/question.jsonl
references: ja_vicuna_qa/reference_answer/gpt-4.jsonl
answers:
  cyberagent--calm2-7b-chat: ja_vicuna_qa/model_answer/cyberagent--calm2-7b-chat.jsonl
  rinna--japanese-gpt-neox-3.6b-instruction-ppo: ja_vicuna_qa/model_answer/rinna--japanese-gpt-neox-3.6b-instruction-ppo.jsonl
baseline: cyberagent--calm2-7b-chat
