# The default judge. It reasons, so it takes no sampling settings and gives no log-probabilities.
defaults: [openai]
label: gpt-6.2-sol
name: gpt-6.2-sol
reasoning_tokens: 8192
max_tokens_key: max_completion_tokens
omit: [temperature, top_p, seed, stop]
logprobs: false
# Dollars for a million tokens, from developers.openai.com/api/docs/models/gpt-6.2-sol.
price: {input: 2.0, output: 10.0, date: "2026-12-25"}
