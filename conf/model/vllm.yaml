# A model served by vLLM: model=vllm model.name=NAME
defaults: [openai]
base_url: http://localhost:8000/v1
concurrency: 64
# vLLM takes whatever a request leaves out from the checkpoint's generation_config.json.
neutral_sampling: {top_p: 1.0, top_k: -1, min_p: 0.0, repetition_penalty: 1.0}
