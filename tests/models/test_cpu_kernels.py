import pytest
import torch

from judgebench.models.hf import cpu_kernels, prefill
from judgebench.models.hf.forward import forward


def steps(model, prompts, continuation):
    """The logits after the prompts and after each further token, through the in-place cache."""
    start = prefill.prefill(model, prompts)
    logits, mask = [start.logits], start.mask
    for token in continuation:
        mask = torch.nn.functional.pad(mask, (0, 1), value=1)
        tokens = torch.full((len(prompts), 1), token)
        logits.append(forward(model, tokens, start.past, mask=mask, positions=mask.sum(-1, keepdim=True) - 1)[0])
    return torch.cat(logits, dim=1)


@pytest.mark.parametrize(
    ("architecture", "changes"), [("llama", {"num_key_value_heads": 1}), ("gpt2", {}), ("gpt_neox", {})]
)
def test_the_kernels_match_a_plain_pass_within_rounding(tiny, monkeypatch, architecture, changes):
    monkeypatch.setattr(cpu_kernels, "_QUERY_BLOCK", 7)
    monkeypatch.setattr(prefill, "_ROOM", 3)
    _, model = tiny(architecture, **changes)
    prompts, continuation = [[5, 6, 7, *range(10, 10 + size)] for size in (30, 17, 2)], list(range(60, 70))
    with torch.inference_mode():
        expected = torch.stack([model(torch.tensor([row + continuation])).logits[0, len(row) - 1 :] for row in prompts])

    # In float32 the attention must be right to the last digits.
    cpu_kernels.AttentionInterface.register(cpu_kernels.ATTENTION, cpu_kernels.attention)
    cpu_kernels.AttentionMaskInterface.register(cpu_kernels.ATTENTION, cpu_kernels.sdpa_mask)
    model.set_attn_implementation(cpu_kernels.ATTENTION)
    assert torch.allclose(steps(model, prompts, continuation), expected, atol=1e-3)

    model.set_attn_implementation("sdpa")
    usual = (steps(model.bfloat16(), prompts, continuation) - expected).abs().mean()
    cpu_kernels.speed_up(model)
    assert (steps(model, prompts, continuation) - expected).abs().mean() < 1.5 * usual
