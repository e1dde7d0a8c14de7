# Any Hugging Face model id or folder: model=hf model.path=./checkpoint
# These are the back end's defaults. Other presets start from them, so --help and ${...} find every key.
backend: hf
label: null
path: null
revision: null
system_prompt: null
system_prompt_file: null
chat_template: null
stop: []
reasoning_tokens: 0
dtype: auto
device: auto
device_map: null
batch_size: null
tokenizer: auto
template_options: {}
batch_tokens: null
context_length: null
trust_remote_code: false
engine: auto
vllm_args: []
serve_timeout: 1800
fast_loop: true
cpu_kernels: true
price: {input: null, output: null, date: null}
