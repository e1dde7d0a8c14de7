# Xwin-LM 13B v0.2, which uses Vicuna's format.
defaults: [hf]
label: xwin
path: Xwin-LM/Xwin-LM-13B-V0.2
chat_template: vicuna
tokenizer: sentencepiece
