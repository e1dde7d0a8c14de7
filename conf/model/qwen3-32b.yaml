# A strong open judge. Its weights take about 66 GB.
# Thinking is off, so that both kinds of verdict work.
defaults: [hf]
label: qwen3-32b
path: Qwen/Qwen3-32B
template_options: {enable_thinking: false}
