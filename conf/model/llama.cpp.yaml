# A GGUF file, on a llama.cpp server that the run starts and stops: model=llama.cpp model.name=FILE.gguf
defaults: [openai]
serve: [llama-server, --model, "{name}", --host, 127.0.0.1, --port, "{port}", --offline, --no-context-shift]
concurrency: 4
# llama.cpp has sampling defaults of its own.
neutral_sampling: {top_p: 1.0, top_k: 0, min_p: 0.0, repeat_penalty: 1.0}
