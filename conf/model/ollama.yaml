# A model served by Ollama: model=ollama model.name=NAME
defaults: [openai]
base_url: http://localhost:11434/v1
concurrency: 4
