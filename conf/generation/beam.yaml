# 5 beams and no repeated 2-grams. It needs a model in this process.
max_new_tokens: 1024
temperature: 0.0
num_beams: 5
no_repeat_ngram_size: 2
