# Vicuna 13B v1.5.
defaults: [hf]
label: vicuna-13b
path: lmsys/vicuna-13b-v1.5
chat_template: vicuna
tokenizer: sentencepiece
