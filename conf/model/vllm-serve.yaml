# A folder or hub id, on a vLLM server that the run starts and stops: model=vllm-serve model.name=PATH
defaults: [vllm]
serve: [vllm, serve, "{name}", --host, 127.0.0.1, --port, "{port}"]
