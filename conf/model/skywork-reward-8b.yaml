# Skywork-Reward-V2, a reward model whose weights take about 16 GB.
# Its makers ask for no system prompt, and for texts of at most 16,384 tokens.
defaults: [reward]
label: skywork-reward-8b
path: Skywork/Skywork-Reward-V2-Qwen3-8B
context_length: 16384
