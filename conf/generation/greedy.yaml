# Temperature 0.
max_new_tokens: 1024
temperature: 0.0
