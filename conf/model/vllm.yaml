# A model served by vLLM: model=vllm model.name=NAME
defaults: [openai]
base_url: http://localhost:8000/v1
concurrency: 64
