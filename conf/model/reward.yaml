# Any model with a score head, as a judge: judge_model=reward judge_model.path=./my-reward-model
backend: reward
label: null
path: null
revision: null
cut: false            # true cuts a text that is too long, and counts it; false fails it
output: null          # for a head with several outputs, the label whose log-odds are the reward
context_length: null  # by default, the model's own limit
system_prompt: null
template_options: {}
dtype: auto
device: auto
device_map: null
batch_size: null
batch_tokens: null
trust_remote_code: false
price: {input: null, output: null, date: null}
