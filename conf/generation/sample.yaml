# Temperature 0.7.
max_new_tokens: 1024
temperature: 0.7
top_p: 1.0
