# SmolLM3-3B with its reasoning, which takes minutes for each reply on a CPU.
defaults: [smollm3-3b]
label: smollm3-3b-thinking
template_options: {enable_thinking: true}
reasoning_tokens: 4096
