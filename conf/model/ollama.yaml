# A model served by Ollama: model=ollama model.name=NAME model.context_length=16384
defaults: [openai]
backend: ollama
base_url: http://localhost:11434/v1
concurrency: 4
context_length: null
