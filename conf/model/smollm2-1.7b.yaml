# The smallest model of any use as a judge, with judge.verdict=logprobs.
defaults: [hf]
label: smollm2-1.7b
path: HuggingFaceTB/SmolLM2-1.7B-Instruct
