"""Tiny models with the same weights on every release."""

import torch
import transformers

from . import DEVICE, does_not_apply


def tiny_model(family, *, width=32, vocabulary=64, spread=0.2, **settings):
    """`family` is the prefix of the classes' names, such as "Llama"."""
    if not hasattr(transformers, f"{family}ForCausalLM"):
        does_not_apply(f"this release has no {family}")
    config = getattr(transformers, f"{family}Config")(
        vocab_size=vocabulary,
        hidden_size=width,
        num_hidden_layers=2,
        num_attention_heads=4,
        bos_token_id=1,
        eos_token_id=2,
        **{"pad_token_id": 0, "intermediate_size": 2 * width, **settings},
    )
    model = getattr(transformers, f"{family}ForCausalLM")(config).eval()
    # The library's own initialisation changes between releases.
    generator = torch.Generator().manual_seed(0)
    for _, weights in sorted(model.named_parameters()):
        if weights.dim() == 2:
            weights.data = torch.randn(weights.shape, generator=generator) * spread
    return model.to(DEVICE)


def with_lora(model):
    from peft import LoraConfig, get_peft_model

    targets = ["q_proj", "v_proj"]
    return get_peft_model(
        model, LoraConfig(task_type="CAUSAL_LM", target_modules=targets, lora_alpha=8, lora_dropout=0.0)
    )


def continuations(model, prompts, length, *, pad_on="left", **options):
    """The new tokens for each prompt, generated as one batch."""
    longest = max(map(len, prompts))

    def padded(rows):
        rows = [
            [0] * (longest - len(row)) + row if pad_on == "left" else row + [0] * (longest - len(row))
            for row in rows
        ]
        return torch.tensor(rows, device=DEVICE)

    mask = padded([[1] * len(prompt) for prompt in prompts])
    output = model.generate(input_ids=padded(prompts), attention_mask=mask, max_new_tokens=length, **options)
    return output[:, longest:].tolist()
