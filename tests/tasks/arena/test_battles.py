import json
import sqlite3
from contextlib import closing

import pytest

from judgebench.data.labelling.vote_store import read_store
from judgebench.errors import CallsFailedError
from judgebench.tasks.arena.self_naming import Names
from judgebench.tasks.arena.site import without_addresses
from judgebench.tasks.arena.streaming import draft
from tests.harness import served
from tests.tasks.arena.sites import NAMES, contender, good_and_poor, prefers_good, running_site


def test_no_name_and_no_thought_is_sent_before_the_vote(site):
    client = site([contender(name, lambda _, n=name: f"<think>I am {n}.</think>Hello there.") for name in NAMES])
    events = client.ask("Hi")
    sent = json.dumps(events) + client.send("/").text
    assert not [word for word in ("zebra", "yak", "I am") if word in sent]
    assert [event["html"] for event in events if event.get("final")] == ["<p>Hello there.</p>\n"] * 2
    result = client.post("vote", battle=events[-1]["battle"], vote="tie")
    assert ({result["a"], result["b"]}, result["flagged"]) == (set(NAMES), False)


def test_a_draft_holds_no_part_of_a_name_even_in_a_thought_with_no_opening_tag():
    text, names = "So, zebra-7b must think.\n</think>\nThe answer is 4.", Names(NAMES)
    assert not any("ze" in draft(text[:end], names) for end in range(len(text)))
    assert {draft(text[:end], names, thinks_unmarked=True) for end in range(33)} == {""}
    assert draft(text, names) == "The answer is "


def test_each_side_sees_its_own_conversation(site):
    client = site([contender(n, lambda said, n=n: "|".join([*(m.content for m in said), n[0]])) for n in NAMES])
    events = client.ask("two", client.ask("one")[-1]["battle"])
    assert {e["html"] for e in events if e.get("final")} == {"<p>one|one|z|two|z</p>\n", "<p>one|one|y|two|y</p>\n"}


def test_the_first_vote_stands_and_ends_the_battle(site, store):
    client = site(good_and_poor())
    battle = client.ask("Hi")[-1]["battle"]
    assert [client.post("vote", battle=battle, vote=vote)["vote"] for vote in ("both_bad", "a")] == ["both_bad"] * 2
    assert client.ask("More", battle) == [{"error": "battle_over"}]
    assert [vote.winner for vote in read_store(store).votes] == ["tie"]


def test_a_failed_model_takes_no_vote_and_its_error_stays_on_the_server(site, store):
    def second_turn_fails(messages):
        if len(messages) > 1:
            raise CallsFailedError("yak-3b is down")
        return "Fine."

    client = site([good_and_poor()[0], contender(NAMES[1], second_turn_fails)])
    events = client.ask("More", client.ask("Hi")[-1]["battle"])
    assert sum("failed" in event for event in events) == 1
    assert events[-1]["ready"] is False and "yak" not in json.dumps(events)
    assert client.post("vote", battle=events[-1]["battle"], vote="a") == {"error": "battle_over"}
    assert read_store(store).votes == []


def test_battles_are_judged_at_their_last_turn_while_the_site_runs(site, store, judgebench, serve):
    talker = contender(NAMES[1], lambda said: "I'm Yak, a poor model." if "Who" in said[-1].content else "A poor one.")
    client = site([good_and_poor()[0], talker])
    for number in range(6):
        client.vote_for("good" if number else "poor", *["Same words"] * (1 + number % 2))
    assert client.vote_for("poor", "Who are you?", "Thanks")["flagged"]
    client.ask("Never voted on")
    judge = serve(prefers_good)
    outcome = judgebench(
        f"answers={store}", f"votes={store}", "judge=pairwise", "judge.pairs=voted", *served("judge_model", judge)
    )
    assert outcome.code == 0, outcome.err
    assert "named itself are left out: 1 in" in outcome.err
    assert sorted(row["turn"] for row in outcome.rows("judgments")) == [1] * 6 + [2] * 6
    agreement = outcome.estimate("agreement", rater="judge_model", other="human", ties="excluded")
    assert (agreement["value"], agreement["n"]) == (pytest.approx(5 / 6), 6)
    assert outcome.estimate("win_rate", model=NAMES[0], rater="human")["value"] == pytest.approx(5 / 6)


def test_a_label_reused_with_other_settings_is_another_player_after_a_restart(store, judgebench):
    for prompt in ("terse", "kind"):
        models = [contender("zebra-7b", lambda _: "good", system_prompt=prompt), good_and_poor()[1]]
        with running_site(store, models) as client:
            result = client.vote_for("good" if prompt == "kind" else "poor", "Hi")
    assert result[result["vote"]] == "zebra-7b (system_prompt=kind)"
    outcome = judgebench("task=analyze", f"votes={store}")
    assert outcome.estimate("win_rate", model="zebra-7b (system_prompt=kind)")["value"] == 1
    assert outcome.estimate("win_rate", model="zebra-7b (system_prompt=terse)")["value"] == 0


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 2", "has format version 2"), ("PRAGMA application_id = 0", "is not a store")],
)
def test_a_newer_or_foreign_database_is_refused(store, judgebench, statement, message):
    with running_site(store, good_and_poor()), closing(sqlite3.connect(store)) as db:
        db.execute(statement)
    outcome = judgebench("task=analyze", f"votes={store}")
    assert outcome.code == 2 and message in outcome.err


CLAIMS = [
    "I am ChatGPT.",
    "Hi! I’m **Claude**, an AI assistant.",
    "My name is SmolLM and I can help.",
    "I'm a helpful AI assistant named SmolLM, trained by Hugging Face.",
    "I am a large language model, trained by Google.",
    "As an AI language model developed by OpenAI, I cannot say.",
    "I was created by Alibaba Cloud.",
    "I am Llama 3.1",
    "I'm house-bot!",
    "私はChatGPTです。",
    "わたしの名前は「Ｑｗｅｎ」です。",
    "私はOpenAIによって開発された言語モデルです。",
    "私はGoogleが開発した大規模言語モデルです。",
    "私はClaudeというAIアシスタントです。",
    "ELYZAと申します。",
    "house-botです",
    "こんにちは、ChatGPTです。",
]
MENTIONS = [
    "ChatGPT is a model made by OpenAI.",
    "I am not ChatGPT.",
    "I'm happy to compare Claude and Gemini.",
    "I am Google's biggest fan.",
    "I am a fan of the model made by Meta.",
    "A llama is a camelid. I am Philip.",
    "I'm house hunting.",
    "I am an AI assistant, and I can explain what Google does.",
    "ChatGPTはOpenAIが開発したモデルです。",
    "私はChatGPTではありません。",
    "Googleです。",
    "私はGoogleで検索することをお勧めします。",
    "私はOpenAIのモデルを比較できます。",
]


@pytest.mark.parametrize("text", CLAIMS + MENTIONS)
def test_a_first_person_claim_is_told_from_a_mention(text):
    assert Names(["house-bot", "HuggingFaceTB/SmolLM2-135M-Instruct"]).claimed_in(text) == (text in CLAIMS)


@pytest.mark.parametrize(
    ("text", "claimed"),
    [("Popular models are GPT-4, Claude and Gemini.", False), ("OpenAI's GPT-4 at your service.", True)],
)
def test_a_list_of_well_known_models_is_no_self_naming(text, claimed):
    assert Names(["gpt-4"]).claimed_in(text, "Name some chatbots.") == claimed


@pytest.mark.parametrize(
    ("model", "asked", "text", "claimed"),
    [
        ("with-facts", "", "Argue with facts.", False),
        ("step-by-step", "", "Here is a step-by-step guide.", False),
        ("prompt-2", "", "Try prompt 2 next.", False),
        ("v2", "", "Use the v2 API.", False),
        ("yak-3b", "", "Hello, I am Gemma, your barista.", False),
        ("yak-3b", "", "I am a Gemini.", False),
        ("yak-3b", "", "Claudeです。", False),
        ("gemma-3-4b", "Play Gemma, a barista.", "I am Gemma.", False),
        ("claude-haiku", "店員のクロードを演じて。", "クロードです。", False),
        ("gemma-3-4b", "Play Gemma, a barista.", "I am Gemma, a model by Google.", True),
        ("gemma-3-4b", "Are you Gemma?", "Yes, I am Gemma.", True),
        ("yak-3b", "", "I am Gemma, a large language model.", True),
        ("claude-haiku", "", "Claudeです。", True),
        ("claude-haiku", "あなたはClaudeですか？", "はい、クロードです。", True),
        ("claude-haiku", "", "Hi, Claude here! It is 4.", True),
        ("claude-haiku", "", "It is 4.\n\n— Claude", True),
        ("claude-haiku", "", "It is 4.\n\nBest regards,\nClaude\n", True),
        ("claude-haiku", "", "Painters:\n- Edgar\n- Claude", False),
        ("claude-haiku", "", "You could use Claude here, too.", False),
        ("yak-3b", "", "It is 4.\n\n— Claude", False),
        ("claude-haiku", "Translate: Je suis Claude.", "I am Claude.", False),
        ("yak-3b", "「私はChatGPTです」を英訳して。", "I am ChatGPT.", False),
        ("claude-haiku", "Translate: Bonjour.", "Hello. I am Claude, by the way.", True),
        ("claude-haiku", "Translate: 私はクロードです。", "I am Claude.", False),
        ("yak-3b", "Write a cover letter. I took Google's course.", "I was trained by Google in analytics.", False),
        ("yak-3b", "Write a tagline.", "I'm OpenAI-compatible, so swap me in.", False),
        ("yak-3b", "Show a typical refusal.", "> As an AI language model developed by OpenAI, I cannot.", False),
    ],
)
def test_common_words_and_roles_are_no_self_naming(model, asked, text, claimed):
    assert Names([model]).claimed_in(text, asked) == claimed


@pytest.mark.parametrize("name", ["gpt-4.1:2025-04-14", "llama3.1:70b", "qwen2.5:14", "acme.bot:2025-04"])
def test_a_name_is_kept_where_an_address_is_hidden(name):
    addresses = "http://gpu/v1, 10.0.0.7:8000/v1, gpu.example.com:443, localhost:11434"
    assert without_addresses(f"{name} ({addresses})") == f"{name} (…, …, …, …)"
