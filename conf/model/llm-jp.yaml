# LLM-jp 13B, tuned on jaster.
defaults: [hf]
label: llm-jp
path: llm-jp/llm-jp-13b-instruct-full-jaster-v1.0
chat_template: llm-jp
