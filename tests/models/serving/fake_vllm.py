"""Stands in for `vllm serve`: its completions route by token ids, computed by transformers, greedily."""

import argparse
import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import torch
import transformers

parser = argparse.ArgumentParser()
for name in ("command", "weights", "--port", "--served-model-name", "--lora-modules"):
    parser.add_argument(name)
options = parser.parse_known_args()[0]
models = {options.served_model_name: transformers.AutoModelForCausalLM.from_pretrained(options.weights)}
if options.lora_modules:
    import peft

    name, _, path = options.lora_modules.partition("=")
    models[name] = peft.PeftModel.from_pretrained(
        transformers.AutoModelForCausalLM.from_pretrained(options.weights), path
    )


@torch.inference_mode()
def complete(body):
    tokens, tops = [], []
    while len(tokens) < body["max_tokens"] and not set(tokens) & set(body.get("stop_token_ids", ())):
        logprobs = models[body["model"]](torch.tensor([body["prompt"] + tokens])).logits[0, -1].log_softmax(-1)
        # More than vLLM gives, since a random model's likeliest tokens hold no verdict.
        tops.append({f"token_id:{token}": value for token, value in enumerate(logprobs.tolist())})
        tokens.append(int(logprobs.argmax()))
    reason = "stop" if tokens[-1] in body.get("stop_token_ids", ()) else "length"
    return {"token_ids": tokens, "finish_reason": reason, "logprobs": {"top_logprobs": tops}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send({"data": [{"id": name, "max_model_len": 128 if name == "base" else None} for name in models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if body["max_tokens"] == 13:
            print("CUDA error: an illegal memory access", flush=True)
            os._exit(1)
        with Path(os.environ["FAKE_VLLM_LOG"]).open("a") as log:
            log.write(json.dumps(body) + "\n")
        self.send({"choices": [complete(body)]})

    def send(self, reply):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


ThreadingHTTPServer.request_queue_size = 64
ThreadingHTTPServer(("127.0.0.1", int(options.port)), Handler).serve_forever()
