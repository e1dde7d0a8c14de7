import shutil

import peft
import pytest
import transformers
from safetensors.torch import load_file, save_file

from judgebench.errors import InputError
from tests.models.asking import ask, replies
from tests.models.test_local import TEMPLATE, generated, local, text_of

HI = [ask(max_new_tokens=12)]


@pytest.fixture
def lora(tiny, tmp_path):
    base, _ = tiny()
    (base / "chat_template.jinja").write_text(TEMPLATE)
    weights = transformers.AutoModelForCausalLM.from_pretrained(base)
    tuned = peft.get_peft_model(weights, peft.LoraConfig(init_lora_weights=False, lora_alpha=64)).eval()
    tuned.save_pretrained(tmp_path / "lora")
    return base, tmp_path / "lora", tuned


@pytest.mark.parametrize("own", ["nothing", "tokenizer", "template"])
def test_an_adapter_changes_the_answer_to_pefts_own(lora, byte_tokenizer, own):
    base, adapter, tuned = lora
    if own == "tokenizer":
        byte_tokenizer.save_pretrained(adapter)
        (base / "tokenizer.json").unlink()
    if own == "template":
        (adapter / "chat_template.jinja").write_text("Own " + TEMPLATE)
    expected = generated(tuned, byte_tokenizer, "Own Hi" if own == "template" else "Hi", max_new_tokens=12)
    assert replies(local(adapter, chat_template=None), HI)[0].text == text_of(byte_tokenizer, expected)
    with tuned.disable_adapter():
        assert generated(tuned, byte_tokenizer, "Hi", max_new_tokens=12) != expected


def test_the_cache_key_covers_adapter_and_base(lora):
    base, adapter, _ = lora
    seen = {local(adapter).fingerprint()}
    for file in (base / "model.safetensors", adapter / "adapter_model.safetensors"):
        file.write_text("changed")
        seen.add(local(adapter).fingerprint())
    assert len(seen) == 3


def test_an_adapter_that_cannot_be_applied_is_refused(lora):
    base, adapter, _ = lora
    save_file({}, adapter / "adapter_model.safetensors")
    with pytest.raises(InputError, match="does not fit its base"):
        replies(local(adapter), HI)
    shutil.copytree(adapter, base, dirs_exist_ok=True)
    with pytest.raises(InputError, match="both full weights and an adapter"):
        replies(local(base), HI)
    shutil.rmtree(base)
    with pytest.raises(InputError, match="Set base_model_name_or_path"):
        replies(local(adapter), HI)


def test_an_adapter_with_weights_that_match_nothing_is_refused(lora):
    file = lora[1] / "adapter_model.safetensors"
    weights = load_file(file)
    stray = {"base_model.model.absent.lora_A.weight": next(iter(weights.values())).clone()}
    save_file(weights | stray, file)
    with pytest.raises(InputError, match="1 of its weights matches nothing"):
        replies(local(lora[1]), HI)


@pytest.mark.filterwarnings("ignore:Setting `save_embedding_layers`")
def test_an_adapter_trained_with_an_added_token_answers_as_peft_does(lora, tmp_path):
    base, adapter = lora[0], tmp_path / "lora_pad_token"
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    weights = transformers.AutoModelForCausalLM.from_pretrained(base)
    while len(tokenizer) <= weights.config.vocab_size:
        tokenizer.add_special_tokens({"pad_token": f"<pad{len(tokenizer)}>"})
    weights.resize_token_embeddings(len(tokenizer))
    peft.get_peft_model(weights, peft.LoraConfig(init_lora_weights=False)).save_pretrained(adapter)
    tokenizer.save_pretrained(adapter)
    expected = generated(peft.AutoPeftModelForCausalLM.from_pretrained(adapter), tokenizer, "Hi", max_new_tokens=12)
    assert replies(local(adapter, chat_template=None), HI)[0].text == text_of(tokenizer, expected)
