# rinna's Japanese 3.6B. The converted tokenizer can lose rare kanji, emoji and spaces, so it uses plain SentencePiece.
defaults: [hf]
label: rinna
path: rinna/japanese-gpt-neox-3.6b-instruction-ppo
chat_template: rinna
tokenizer: sentencepiece
