# Claude, through Anthropic's OpenAI-compatible endpoint. It ignores response_format, so only the prompt asks for JSON.
defaults: [openai]
label: claude
name: claude-opus-5-5
base_url: https://api.anthropic.com/v1
api_key_env: ANTHROPIC_API_KEY
reasoning_tokens: 8192
concurrency: 4
omit: [temperature, top_p, seed]
logprobs: false
batch_api: false
# Dollars for a million tokens, from MLflow's model catalogue.
price: {input: 4.0, output: 20.0, date: "2026-10-27"}
