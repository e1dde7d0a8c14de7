# Your own app, as a function in the working folder: model=python model.function=bot:reply
backend: python
label: null
function: null
version: null
columns: null
returns: []
steps_key: null
sends_to: null
concurrency: 1
timeout: 60
max_retries: 2
retry_wait: 0.5
price: {input: null, output: null, date: null}
