# Any model on OpenAI or a compatible server: model=openai model.name=NAME model.base_url=http://localhost:8000/v1
# These are the back end's defaults. Other presets start from them, so --help and ${...} find every key.
backend: openai
label: null
name: null
base_url: null
api_key_env: null
system_prompt: null
system_prompt_file: null
chat_template: null
stop: []
reasoning_tokens: 0
batch: false
batch_api: true
concurrency: 8
timeout: 600
max_reply_mb: 10
max_retries: 5
retry_wait: 0.5
max_tokens_key: null
omit: []
logprobs: true
top_logprobs: 20
structured_output: true
api_version: null
extra_body: {}
serve: []
serve_timeout: 1800
neutral_sampling: {}
price: {input: null, output: null, date: null}
