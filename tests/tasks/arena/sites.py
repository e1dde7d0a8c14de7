"""The arena on a loopback port, in a thread or as a process of its own, and a client for it."""

import json
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from judgebench.answering.player import GenerationSettings
from judgebench.data.labelling.vote_store import VoteStore
from judgebench.models import client
from judgebench.models.interface import Model, Reply
from judgebench.tasks.arena.judged_run import JudgedRun
from judgebench.tasks.arena.settings import ArenaSettings
from judgebench.tasks.arena.streaming import Contender
from judgebench.tasks.arena.task import build_app, listen, web_server
from tests.harness import prompt_of, served, shown_pair, write_jsonl

NAMES = ("zebra-7b", "yak-3b")


def streaming(stream):
    """Makes a model of a generator that gives a reply's pieces and then the reply."""

    class Streaming(Model):
        def complete(self, requests):
            for request in requests:
                for piece in stream(request):
                    yield Reply(id=request.id, text=piece, partial=True) if isinstance(piece, str) else piece

    return client.Client(Streaming())


def contender(label, respond, **traits):
    """A model that streams `respond(messages)` word by word."""

    def stream(request):
        text = respond(request.messages)
        yield from (f"{word} " for word in text.split(" "))
        yield Reply(id=request.id, text=text)

    return Contender(label, {"weights": f"org/{label}", **traits}, streaming(stream))


def good_and_poor():
    return [contender(NAMES[0], lambda _: "A **good** answer."), contender(NAMES[1], lambda _: "A poor answer.")]


class Client:
    def __init__(self, url):
        self.url = url

    def send(self, path, body=None, **headers):
        """The response, with its body as `text`."""
        with closing(HTTPConnection(self.url.removeprefix("http://"), timeout=60)) as connection:
            headers = {"Content-Type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
            connection.request("GET" if body is None else "POST", path, body and json.dumps(body), headers)
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    def post(self, path, **body):
        return json.loads(self.send(f"/api/{path}", body).text)

    def ask(self, prompt, battle=None):
        lines = self.send("/api/ask", {"prompt": prompt, "battle": battle}).text.splitlines()
        return [json.loads(line) for line in lines]

    def vote_for(self, word, *prompts):
        """Plays a battle, and votes for the side whose last answer holds this word."""
        events = [{"battle": None}]
        for prompt in prompts:
            events = self.ask(prompt, events[-1]["battle"])
        side = next(event["side"] for event in events if event.get("final") and word in event["html"])
        return self.post("vote", battle=events[-1]["battle"], vote=side)


@contextmanager
def running_site(store, contenders=(), run=None, **options):
    settings = ArenaSettings(**{"port": 0, "prompts_per_minute": 1000} | options)
    with closing(VoteStore(store)) as opened:
        app = build_app(settings, opened, contenders, run and JudgedRun(run, 0), GenerationSettings(), None, 0)
        listener, url = listen(settings)
        server = web_server(app)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield Client(url)
        finally:
            server.should_exit = True
            thread.join(30)


@contextmanager
def arena_process(folder, *arguments, **options):
    command = [sys.executable, "-m", "judgebench", "task=arena", "arena.port=0", f"cache_dir={folder}/cache"]
    with subprocess.Popen([*command, *arguments], cwd=folder, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process, Client(next(line.strip() for line in process.stdout if line.startswith("http://")))
        finally:
            process.kill()


def prefers_good(body):
    if pair := shown_pair(body):
        return "[[A]]" if "good" in pair[0] else "[[B]]"
    return "[[9]]" if "A good answer" in prompt_of(body) else "[[2]]"


def judged_run(judgebench, serve, *arguments, questions=10, ending="", respond=prefers_good):
    rows = [
        {"id": f"q{n}", "question": f"Question {n}?", "model": model, "answer": f"<think>Hm.</think>{text}{ending}"}
        for n in range(questions)
        for model, text in zip(NAMES, ("A good answer.", "A poor answer."), strict=True)
    ]
    outcome = judgebench(
        f"answers={write_jsonl('given.jsonl', rows)}", *served("judge_model", serve(respond)), *arguments
    )
    assert outcome.code == 0, outcome.err
    return outcome.folder
