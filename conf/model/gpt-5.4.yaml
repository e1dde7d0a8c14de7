# An OpenAI judge with its reasoning off, which is when it gives log-probabilities.
defaults: [openai]
label: gpt-5.4
name: gpt-5.4
extra_body: {reasoning_effort: none}
top_logprobs: 5
# Room past a one-token reply, as models of its family may refuse a reply that meets its limit.
reasoning_tokens: 16
# Dollars for a million tokens, from MLflow's model catalogue.
price: {input: 2.5, output: 15.0, date: "2026-10-27"}
