# LLMBar (Zeng et al. 2024): 419 pairs of answers with a gold label, most of them made to mislead a judge.
name: llmbar
plugin: gold_pairs
language: en
pairs:
  - llmbar/natural.json
  - llmbar/neighbor.json
  - llmbar/gptinst.json
  - llmbar/gptout.json
  - llmbar/manual.json
votes:
  - llmbar/natural.json
  - llmbar/neighbor.json
  - llmbar/gptinst.json
  - llmbar/gptout.json
  - llmbar/manual.json
