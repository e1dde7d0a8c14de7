# AlpacaEval 2: 805 instructions, each answer against gpt4_1106_preview's. Its data is for non-commercial use only.
name: alpaca_eval
plugin: alpaca_eval
language: en
prompts: alpaca_eval/judge_prompt.txt
answers:
  gpt4_1106_preview: alpaca_eval/model_outputs/gpt4_1106_preview.json
  claude-2.1: alpaca_eval/annotations/claude-2.1.json
  FuseChat-Llama-3.1-8B-Instruct: alpaca_eval/annotations/FuseChat-Llama-3.1-8B-Instruct.json
baseline: gpt4_1106_preview
judgments:
  - alpaca_eval/annotations/claude-2.1.json
  - alpaca_eval/annotations/FuseChat-Llama-3.1-8B-Instruct.json
gamed_table: alpaca_eval/df_gamed.csv
length_control: null  # another copy of df_gamed.csv
leaderboard_file: alpaca_eval/leaderboard.csv
published:
  by: AlpacaEval 2
  judges: [gpt-4-1106-preview, weighted_alpaca_eval_gpt4_turbo]
  retired: "2026-10-23"
  protocol: {mode: one_token, orders: one, verdict: logprobs, temperature: 1.0}
usual:
  judge: one_token
  judge_model: gpt-5.4  # the default judge gives no log-probabilities
  generation: greedy
  generation.max_new_tokens: 2048
