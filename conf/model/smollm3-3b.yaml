# A judge for a laptop that writes its own verdicts. It downloads 6 GB, and does not reason; smollm3-3b-thinking does.
defaults: [hf]
label: smollm3-3b
path: HuggingFaceTB/SmolLM3-3B
template_options: {enable_thinking: false}
