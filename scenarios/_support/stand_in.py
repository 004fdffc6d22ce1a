"""Replaces the device layer where there is no GPU, and nothing above it. With one, it does nothing.

Import it before deepspeed.
"""

import contextlib
import functools
import os

import torch

from . import DEVICE

if DEVICE != "cuda":
    # Keeps deepspeed on the reporter's code path. Below capability 8 it leaves triton alone.
    os.environ["DS_ACCELERATOR"] = "cuda"
    torch.cuda.get_device_capability = lambda *_: (7, 0)


@functools.lru_cache(maxsize=None)
def _reach_kernel():
    print("\nTRIAGE_CLEAR", flush=True)


class _Kernels:
    """deepspeed's compiled ops. They return meaningless tensors of the right shape, so that a
    failure in the Python code behind the first kernel still shows."""

    def __init__(self, heads):
        self._heads = heads
        self._lengths = {}

    def __getattr__(self, name):
        if name.startswith("_") and name != "_vector_add":
            raise AttributeError(name)
        # Housekeeping runs before the code that may hold the bug, so it is no kernel.
        if name == "reset_cache" or "workspace" in name:
            return lambda *_, **__: None
        return functools.partial(self._run, name)

    def _run(self, name, tensor, *arguments, **_):
        _reach_kernel()
        if "qkv_gemm" in name:
            return [tensor.repeat(1, 1, 3), tensor]
        if name.startswith("softmax_context"):
            return self._attend(tensor)
        if "mlp_gemm" in name:
            return tensor.clone(), tensor.clone()
        if name.startswith(("vector_matmul", "fused_gemm_gelu", "residual_add", "_vector_add")):
            return tensor.clone()
        raise NotImplementedError(f"the stand-in has no model of the kernel {name}")

    def _attend(self, qkv):
        batch, tokens, width = qkv.shape[0], qkv.shape[1], qkv.shape[2] // 3
        # The two layers take turns, and each has a cache that grows.
        layer = self._lengths["turn"] = 1 - self._lengths.get("turn", 1)
        length = self._lengths[layer] = tokens + (self._lengths.get(layer, 0) if tokens == 1 else 0)
        cache = torch.zeros(batch, self._heads, length, width // self._heads, dtype=qkv.dtype)
        return qkv[..., :width].clone(), cache, cache


def replace_deepspeed_kernels(model):
    if DEVICE == "cuda":
        return
    from deepspeed.accelerator import get_accelerator
    from deepspeed.ops.op_builder.builder import OpBuilder

    kernels = _Kernels(model.config.num_attention_heads)
    OpBuilder.load = lambda *_, **__: kernels
    accelerator = get_accelerator()
    accelerator.current_device = accelerator.current_device_name = lambda: "cpu"
    accelerator.is_fp16_supported = accelerator.is_bf16_supported = lambda: True


class _Stream:
    def __init__(self, *_, **__):
        _reach_kernel()

    def wait_stream(self, other):
        pass

    def synchronize(self):
        pass

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass


def replace_pinned_memory_and_streams():
    if DEVICE == "cuda":
        return
    real_zeros = torch.zeros

    def zeros(*shape, pin_memory=False, **options):
        if pin_memory:
            _reach_kernel()
        return real_zeros(*shape, **options)

    torch.zeros = zeros
    # The class itself stays, since torch checks its ancestry.
    torch.cuda.Stream.__new__ = torch.cuda.default_stream = _Stream
    torch.cuda.stream = lambda stream: contextlib.nullcontext()


def has_injected_layers(model):
    return any(type(layer).__module__.startswith("deepspeed.model_impl") for layer in model.modules())
