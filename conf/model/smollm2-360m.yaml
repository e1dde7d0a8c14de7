# A small model for a CPU.
defaults: [hf]
label: smollm2-360m
path: HuggingFaceTB/SmolLM2-360M-Instruct
