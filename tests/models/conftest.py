import pytest


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "AZURE_OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(params=["MatrixProducts", "BagProducts"])
def products(request, monkeypatch):
    """Attention as on a GPU, and as on a CPU."""
    from judgebench.models.backends.hf import paged_attention

    monkeypatch.setattr(paged_attention, "products_for", lambda device: getattr(paged_attention, request.param))


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, byte_tokenizer):
    """Saves a tiny random model of an architecture, and returns its folder and the model."""
    import torch
    import transformers

    def make(architecture="llama", **changes):
        shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 128}
        shape |= {"vocab_size": len(byte_tokenizer), "bos_token_id": 1, "eos_token_id": 2, "initializer_range": 0.3}
        if architecture != "gpt2":
            shape |= {"intermediate_size": 32, "num_key_value_heads": 2}
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(architecture, **shape | changes)
        model = transformers.AutoModelForCausalLM.from_config(config).eval()
        folder = tmp_path_factory.mktemp(architecture)
        model.save_pretrained(folder)
        byte_tokenizer.save_pretrained(folder)
        return folder, model

    threads = torch.get_num_threads()
    # Threads cost more than they save at this size.
    torch.set_num_threads(1)
    yield make
    torch.set_num_threads(threads)
