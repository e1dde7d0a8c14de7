# Your own app, behind a URL that takes JSON: model=http model.url=http://localhost:8000/chat
backend: http
label: null
url: ""
version: null
headers: {}
body: {}
answer_path: answer
context_path: null
extra_paths: {}
steps_path: null
stream_path: null
stream_end: null
cookies: false
session_path: null
max_reply_mb: 10
concurrency: 4
timeout: 60
max_retries: 2
retry_wait: 0.5
price: {input: null, output: null, date: null}
