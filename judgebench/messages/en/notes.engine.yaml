continuous_batching_failed: "transformers' continuous batching failed ({cause}), so our own loop takes over."
continuous_batching_ended: "its thread ended"
vllm_is_faster: "vLLM is installed. To serve {model} through it, which should be faster, set its engine=vllm, as in model.engine=vllm."
vllm_args_need_vllm: "vllm_args needs engine=vllm."
