# A tiny model that answers quickly on a CPU.
defaults: [hf]
label: smollm2-135m
path: HuggingFaceTB/SmolLM2-135M-Instruct
