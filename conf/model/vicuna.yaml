# Vicuna 7B v1.5.
defaults: [hf]
label: vicuna
path: lmsys/vicuna-7b-v1.5
chat_template: vicuna
tokenizer: sentencepiece
