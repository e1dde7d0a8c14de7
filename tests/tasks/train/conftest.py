import copy

import pytest

from tests.harness import write_jsonl

TEMPLATE = "{% for m in messages %}<s>{{ m.role }}: {{ m.content }}</s>{% endfor %}"


@pytest.fixture(scope="session")
def classifier(tmp_path_factory, byte_tokenizer):
    """Saves a tiny random model with a score head, and returns its folder."""
    import torch
    import transformers

    def make(architecture="llama", kind="AutoModelForSequenceClassification", seed=0, **changes):
        shape = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "max_position_embeddings": 160}
        shape |= {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 16, "initializer_range": 0.3}
        shape |= {"vocab_size": len(byte_tokenizer), "bos_token_id": 1, "eos_token_id": 2, "num_labels": 1}
        torch.manual_seed(seed)
        config = transformers.AutoConfig.for_model(architecture, tie_word_embeddings=True, **shape | changes)
        folder, tokenizer = tmp_path_factory.mktemp(architecture), copy.deepcopy(byte_tokenizer)
        getattr(transformers, kind).from_config(config).save_pretrained(folder)
        tokenizer.chat_template = TEMPLATE
        tokenizer.save_pretrained(folder)
        return folder

    return make


@pytest.fixture(scope="session")
def reward_folder(classifier):
    return classifier()


@pytest.fixture
def reward(reward_folder):
    return ["judge_model=reward", f"judge_model.path={reward_folder}", "judge_model.label=rm"]


@pytest.fixture
def answers(judgebench):
    rows = [
        {"id": n, "question": f"What is {n}?", "model": model, "answer": f"{text} {n * n}"}
        for n in range(12)
        for model, text in (("a", "It is"), ("b", "Perhaps it may be"), ("c", "No idea, but"))
    ]
    return f"answers={write_jsonl('answers.jsonl', rows)}"
