import pytest
import torch

from judgebench.models.backends.hf import cpu_kernels
from judgebench.models.backends.hf.symbols import forward

PROMPTS = [[5, 6, 7, *range(10, 10 + size)] for size in (30, 17, 2)]
CONTINUATION = list(range(60, 70))


def steps(model):
    """The logits after the prompts and after each further token, of which the last are read under a mask."""
    found = []
    for prompt in PROMPTS:
        first, past = forward(model, torch.tensor([prompt]), None)
        found.append(torch.cat([first, forward(model, torch.tensor([CONTINUATION]), past, keep=10)[0]], dim=1))
    return torch.cat(found)


@pytest.fixture(params=[("llama", {"num_key_value_heads": 1}), ("gpt2", {}), ("gpt_neox", {})], ids=lambda p: p[0])
def model(request, tiny, monkeypatch):
    monkeypatch.setattr(cpu_kernels, "_QUERY_BLOCK", 7)
    architecture, changes = request.param
    model = tiny(architecture, **changes)[1]
    # A new model's biases are zero, which would hide a kernel that drops them.
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(parameter, std=0.3)
    return model


def plain_pass(model):
    with torch.inference_mode():
        return torch.stack([model(torch.tensor([row + CONTINUATION])).logits[0, len(row) - 1 :] for row in PROMPTS])


def use_our_attention(model):
    """On any CPU, whereas speed_up leaves a model alone where it would gain nothing."""
    cpu_kernels.AttentionInterface.register(cpu_kernels.ATTENTION, cpu_kernels.attention)
    cpu_kernels.AttentionMaskInterface.register(cpu_kernels.ATTENTION, cpu_kernels.sdpa_mask)
    model.set_attn_implementation(cpu_kernels.ATTENTION)


def speed_up(model):
    if not (torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")):
        pytest.skip("needs a CPU with AVX")
    if model.dtype == torch.bfloat16 and not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        pytest.skip("needs a CPU with bfloat16")
    cpu_kernels.speed_up(model)
    # It swallows a kernel's faults, and a model that was left as it was would match itself.
    assert model.config._attn_implementation == cpu_kernels.ATTENTION
    assert all("forward" in vars(layer) for layer in model.modules() if type(layer) is torch.nn.Linear)


@pytest.mark.parametrize("install", [use_our_attention, speed_up])
def test_in_float32_the_kernels_match_a_plain_pass_to_the_last_digits(model, install):
    expected = plain_pass(model)
    install(model)
    assert torch.allclose(steps(model), expected, atol=1e-3)


@pytest.mark.parametrize("install", [use_our_attention, speed_up])
def test_in_bfloat16_the_kernels_round_little_worse_than_the_usual_ones(model, install):
    expected = plain_pass(model)
    usual = (steps(model.bfloat16()) - expected).abs().mean()
    install(model)
    assert (steps(model) - expected).abs().mean() < 1.5 * usual


@pytest.mark.parametrize(("stored_as", "halved"), [(torch.bfloat16, True), (torch.float32, False)])
def test_weights_are_packed_in_half_the_bytes_only_where_that_loses_nothing(model, stored_as, halved):
    expected = plain_pass(model.to(stored_as).float())
    speed_up(model)
    with torch.profiler.profile() as profile:
        found = steps(model)
    assert torch.allclose(found, expected, atol=1e-3)
    assert ("quantized::linear_dynamic_fp16" in {event.key for event in profile.key_averages()}) == halved
