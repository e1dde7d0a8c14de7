base_url: http://127.0.0.1:47113/v1
defaults:
- openai
- _self_
max_retries: 0
name: dull
price:
  input: 1
  output: 1
