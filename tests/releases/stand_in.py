"""The models and the app of the recordings. A reply depends on its request alone."""

import hashlib
import json

from tests.harness import prompt_of
from tests.loopback_server import Response, completion

# The server's address is part of a cache key, so its port cannot vary.
PORT = 47113
URL = f"http://127.0.0.1:{PORT}/v1"


def respond(body):
    if "messages" not in body:
        return Response(json={"answer": f"You asked: {body['question']}", "sources": ["The book of sums."]})
    prompt = prompt_of(body)
    lot = int(hashlib.sha256(json.dumps(body["messages"], sort_keys=True).encode()).hexdigest()[:16], 16)
    if body["model"] == "sharp":
        return "[[9]]" if "A good answer" in prompt else "[[2]]"
    if body["model"] == "visitor":
        return "Thank you. [[DONE]]" if "I make it" in prompt and lot % 2 else f"What of {lot % 20}?"
    if body["model"] == "veteran":
        return f"It comes to {lot % 20}."
    if "[[AA]]" in prompt:
        return "[[AA]]" if "<a>1. Take" in prompt else "[[B]]"
    if "response_format" in body:
        marks = {"1": {"reason": "Checked.", "mark": "pass" if lot % 4 else "fail"}}
        return json.dumps(marks | {"2": {"reason": "Read.", "mark": 1 + lot % 5}})
    if "[[" not in prompt:
        return f"I make it {lot % 20}."
    tokens = ["A", "B", "C"] if "[[A]]" in prompt else ["YES", "NO"] if "[[YES]]" in prompt else ["2", "3", "5", "4"]
    chosen = tokens[lot % len(tokens)]
    if body.get("logprobs"):
        return completion(f"[[{chosen}]]", top_logprobs=dict.fromkeys(tokens, 0.1) | {chosen: 0.6})
    return "I cannot say." if lot % 37 == 0 else f"FALSE: the sum.\n[[{chosen}]]"
