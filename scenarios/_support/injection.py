"""Generating through deepspeed's inference engine."""

import torch

from . import DEVICE, does_not_apply, stand_in
from .models import continuations, tiny_model


def generate_with_deepspeed(family, *, inject):
    import deepspeed

    model = tiny_model(family, width=64, vocabulary=128, intermediate_size=256, max_position_embeddings=64)
    prompts, options = [[5, 6, 7, 8, 9]], {"min_length": 9, "do_sample": False}
    expected = continuations(model, prompts, 4, **options)

    stand_in.replace_deepspeed_kernels(model)
    dtype = torch.float16 if inject and DEVICE == "cuda" else torch.float32
    engine = deepspeed.init_inference(model, dtype=dtype, replace_with_kernel_inject=inject)
    if inject and not stand_in.has_injected_layers(model):
        does_not_apply("no layer was injected")
    with torch.no_grad():
        generated = continuations(engine, prompts, 4, **options)
    # Injected kernels round differently, and the stand-in's return nonsense.
    if not inject and generated != expected:
        raise ValueError("the engine generates other tokens than the plain model")
