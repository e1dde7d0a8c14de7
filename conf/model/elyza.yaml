# ELYZA's Japanese Llama 2 7B.
defaults: [hf]
label: elyza
path: elyza/ELYZA-japanese-Llama-2-7b-instruct
chat_template: elyza
tokenizer: sentencepiece
