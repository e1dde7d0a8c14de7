# A cheaper OpenAI judge. It reasons, so it takes no sampling settings and gives no log-probabilities.
defaults: [openai]
label: gpt-6-luna
name: gpt-6-luna
reasoning_tokens: 8192
max_tokens_key: max_completion_tokens
omit: [temperature, top_p, seed, stop]
logprobs: false
# Dollars for a million tokens, from MLflow's model catalogue.
price: {input: 0.1, output: 0.5, date: "2026-10-27"}
