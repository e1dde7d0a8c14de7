base_url: http://127.0.0.1:47113/v1
defaults:
- openai
- _self_
max_retries: 0
name: sharp
price:
  input: 5
  output: 5
