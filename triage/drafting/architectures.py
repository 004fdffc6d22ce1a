"""The configs and tensors of two-layer models, for each common text architecture.

A config holds only what the first release with that architecture knew, so that every later one loads it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

VOCABULARY, WIDTH, INNER, HEADS, LAYERS, POSITIONS = 320, 32, 128, 4, 2, 1024
_HEAD = WIDTH // HEADS
_SQUARE, _UP, _DOWN, _NORM, _WORDS = (
    (WIDTH, WIDTH),
    (INNER, WIDTH),
    (WIDTH, INNER),
    (WIDTH,),
    (VOCABULARY, WIDTH),
)
_FUSED = (3 * WIDTH, WIDTH)
SIZES = {
    "hidden_size": WIDTH,
    "intermediate_size": INNER,
    "num_attention_heads": HEADS,
    "num_hidden_layers": LAYERS,
    "max_position_embeddings": POSITIONS,
}
Shapes = Mapping[str, tuple[int, ...]]


@dataclass(frozen=True)
class Architecture:
    model_class: str
    named: str
    """A pattern for the names of such models."""
    modules: Shapes
    """The shape of each one's weight. `#` stands for a layer's number, and commas part several names."""
    config: Mapping[str, object] = field(default_factory=lambda: SIZES)
    biased: str = "(?!)"
    """A pattern for the modules that have a bias too."""
    attention: str = "q_proj"
    """Where an adapter goes."""
    is_transposed: bool = False


def _under(prefix: str, modules: Shapes) -> Shapes:
    return {f"{prefix}{name}": shape for names, shape in modules.items() for name in names.split(",")}


def _llama_like(
    layer: Shapes | None = None, *, mlp: Shapes | None = None, attention: Shapes | None = None
) -> Shapes:
    return {
        **_under("", {"model.embed_tokens,lm_head": _WORDS, "model.norm": _NORM}),
        **_under("model.layers.#.", {"input_layernorm,post_attention_layernorm": _NORM, **(layer or {})}),
        **_under("model.layers.#.self_attn.", attention or {"q_proj,k_proj,v_proj,o_proj": _SQUARE}),
        **_under(
            "model.layers.#.mlp.", {"gate_proj,up_proj": _UP, "down_proj": _DOWN} if mlp is None else mlp
        ),
    }


def _bert_like(name: str) -> Shapes:
    embeddings = {
        "word_embeddings": _WORDS,
        "position_embeddings": (POSITIONS, WIDTH),
        "token_type_embeddings": (2, WIDTH),
    }
    layer = {
        "attention.self.query,attention.self.key,attention.self.value,attention.output.dense": _SQUARE,
        "attention.output.LayerNorm,output.LayerNorm": _NORM,
        "intermediate.dense": _UP,
        "output.dense": _DOWN,
    }
    return {
        **_under(f"{name}.embeddings.", {**embeddings, "LayerNorm": _NORM}),
        **_under(f"{name}.encoder.layer.#.", layer),
        f"{name}.pooler.dense": _SQUARE,
    }


def _t5_half(name: str, attentions: tuple[str, ...]) -> Shapes:
    modules = {
        f"{name}.final_layer_norm": _NORM,
        f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias": (32, HEADS),
    }
    for number, kind in enumerate(attentions):
        modules |= _under(
            f"{name}.block.#.layer.{number}.",
            {"layer_norm": _NORM, **_under(f"{kind}.", {"q,k,v,o": _SQUARE})},
        )
    last = {"layer_norm": _NORM, "DenseReluDense.wi": _UP, "DenseReluDense.wo": _DOWN}
    return {**modules, **_under(f"{name}.block.#.layer.{len(attentions)}.", last)}


def _bart_half(name: str, attentions: tuple[str, ...], last_norm: str = "layernorm_embedding") -> Shapes:
    layer = {"fc1": _UP, "fc2": _DOWN, "final_layer_norm": _NORM}
    for kind in attentions:
        layer |= {
            f"{kind}_layer_norm": _NORM,
            **_under(f"{kind}.", {"q_proj,k_proj,v_proj,out_proj": _SQUARE}),
        }
    return _under(
        f"model.{name}.",
        {"embed_positions": (POSITIONS + 2, WIDTH), last_norm: _NORM, **_under("layers.#.", layer)},
    )


_GROUPED = {**SIZES, "num_key_value_heads": HEADS}
_WITH_HEAD = {**_GROUPED, "head_dim": _HEAD}
_GPT = {"n_embd": WIDTH, "n_head": HEADS, "n_layer": LAYERS, "n_positions": POSITIONS}
_WIDE_MLP = {"mlp.dense_h_to_4h": _UP, "mlp.dense_4h_to_h": _DOWN}
_BUT_EMBEDDINGS = r"^(?!.*(embed(dings|_\w+)|wte|wpe|shared)$)"
_EXPERTS = {
    "block_sparse_moe.gate": (2, WIDTH),
    **{
        f"block_sparse_moe.experts.{n}.w{part}": shape
        for n in (0, 1)
        for part, shape in ((1, _UP), (2, _DOWN), (3, _UP))
    },
}

# By `model_type`. Of those whose pattern fits a name, the first is taken.
ARCHITECTURES = {
    "mixtral": Architecture(
        "MixtralForCausalLM", "mixtral", _llama_like(_EXPERTS, mlp={}), {**_GROUPED, "num_local_experts": 2}
    ),
    "mistral": Architecture("MistralForCausalLM", "mistral|zephyr|ministral", _llama_like(), _GROUPED),
    "qwen3": Architecture(
        "Qwen3ForCausalLM",
        "qwen-?3",
        _llama_like({"self_attn.q_norm,self_attn.k_norm": (_HEAD,)}),
        _WITH_HEAD,
    ),
    "qwen2": Architecture("Qwen2ForCausalLM", "qwen|qwq", _llama_like(), _GROUPED, biased="[qkv]_proj"),
    "gemma2": Architecture(
        "Gemma2ForCausalLM",
        r"gemma-?2(?!b)",
        _llama_like({"pre_feedforward_layernorm,post_feedforward_layernorm": _NORM}),
        _WITH_HEAD,
    ),
    "gemma": Architecture("GemmaForCausalLM", "gemma", _llama_like(), _WITH_HEAD),
    "phi3": Architecture(
        "Phi3ForCausalLM",
        r"\bphi-?[34]",
        _llama_like(
            attention={"qkv_proj": _FUSED, "o_proj": _SQUARE},
            mlp={"gate_up_proj": (2 * INNER, WIDTH), "down_proj": _DOWN},
        ),
        _GROUPED,
        attention="qkv_proj",
    ),
    "phi": Architecture(
        "PhiForCausalLM",
        r"\bphi-?[12]",
        {
            **_under("", {"model.embed_tokens,lm_head": _WORDS, "model.final_layernorm": _NORM}),
            **_under("model.layers.#.", {"input_layernorm": _NORM, "mlp.fc1": _UP, "mlp.fc2": _DOWN}),
            **_under("model.layers.#.self_attn.", {"q_proj,k_proj,v_proj,dense": _SQUARE}),
        },
        biased=_BUT_EMBEDDINGS,
    ),
    "llama": Architecture("LlamaForCausalLM", "llama|vicuna|alpaca|smollm", _llama_like()),
    "falcon": Architecture(
        "FalconForCausalLM",
        "falcon",
        {
            **_under("", {"transformer.word_embeddings,lm_head": _WORDS, "transformer.ln_f": _NORM}),
            **_under("transformer.h.#.", {"input_layernorm": _NORM, **_WIDE_MLP}),
            **_under(
                "transformer.h.#.self_attention.",
                {"query_key_value": (WIDTH + 2 * _HEAD, WIDTH), "dense": _SQUARE},
            ),
        },
        {
            **SIZES,
            "multi_query": True,
            "new_decoder_architecture": False,
            "parallel_attn": True,
            "bias": False,
        },
        biased="ln_f|layernorm",
        attention="query_key_value",
    ),
    "gpt_neox": Architecture(
        "GPTNeoXForCausalLM",
        r"neox|pythia|dolly|redpajama",
        {
            **_under("", {"gpt_neox.embed_in,embed_out": _WORDS, "gpt_neox.final_layer_norm": _NORM}),
            **_under("gpt_neox.layers.#.", {"input_layernorm,post_attention_layernorm": _NORM, **_WIDE_MLP}),
            **_under("gpt_neox.layers.#.attention.", {"query_key_value": _FUSED, "dense": _SQUARE}),
        },
        biased=_BUT_EMBEDDINGS,
        attention="query_key_value",
    ),
    "bloom": Architecture(
        "BloomForCausalLM",
        "bloom",
        {
            **_under("transformer.", {"word_embeddings": _WORDS, "word_embeddings_layernorm,ln_f": _NORM}),
            **_under("transformer.h.#.", {"input_layernorm,post_attention_layernorm": _NORM, **_WIDE_MLP}),
            **_under("transformer.h.#.self_attention.", {"query_key_value": _FUSED, "dense": _SQUARE}),
        },
        {"hidden_size": WIDTH, "n_head": HEADS, "n_layer": LAYERS},
        biased=_BUT_EMBEDDINGS,
        attention="query_key_value",
    ),
    "opt": Architecture(
        "OPTForCausalLM",
        r"\bopt-\d|galactica",
        {"model.decoder.embed_tokens": _WORDS, **_bart_half("decoder", ("self_attn",), "final_layer_norm")},
        {**SIZES, "ffn_dim": INNER, "word_embed_proj_dim": WIDTH, "do_layer_norm_before": True},
        biased=_BUT_EMBEDDINGS,
    ),
    "gptj": Architecture(
        "GPTJForCausalLM",
        r"gpt-?j",
        {
            **_under("", {"transformer.wte,lm_head": _WORDS, "transformer.ln_f": _NORM}),
            **_under("transformer.h.#.", {"ln_1": _NORM, "mlp.fc_in": _UP, "mlp.fc_out": _DOWN}),
            **_under("transformer.h.#.attn.", {"q_proj,k_proj,v_proj,out_proj": _SQUARE}),
        },
        {**_GPT, "rotary_dim": _HEAD // 2},
        biased="ln_|fc_|lm_head",
    ),
    "gpt2": Architecture(
        "GPT2LMHeadModel",
        r"gpt-?2|dialogpt",
        {
            **_under("transformer.", {"wte": _WORDS, "wpe": (POSITIONS, WIDTH), "ln_f": _NORM}),
            **_under("transformer.h.#.", {"ln_1,ln_2": _NORM, "attn.c_attn": _FUSED, "attn.c_proj": _SQUARE}),
            **_under("transformer.h.#.mlp.", {"c_fc": _UP, "c_proj": _DOWN}),
        },
        _GPT,
        biased=_BUT_EMBEDDINGS,
        attention="c_attn",
        is_transposed=True,
    ),
    "t5": Architecture(
        "T5ForConditionalGeneration",
        r"\b(m|code)?t5\b",
        {
            "shared": _WORDS,
            **_t5_half("encoder", ("SelfAttention",)),
            **_t5_half("decoder", ("SelfAttention", "EncDecAttention")),
        },
        {
            "d_model": WIDTH,
            "d_kv": _HEAD,
            "d_ff": INNER,
            "num_heads": HEADS,
            "num_layers": LAYERS,
            "feed_forward_proj": "relu",
            "is_gated_act": False,
            "decoder_start_token_id": 0,
        },
        attention="q",
    ),
    "bart": Architecture(
        "BartForConditionalGeneration",
        r"bart\b",
        {
            "model.shared": _WORDS,
            **_bart_half("encoder", ("self_attn",)),
            **_bart_half("decoder", ("self_attn", "encoder_attn")),
        },
        {
            "d_model": WIDTH,
            "max_position_embeddings": POSITIONS,
            **{
                f"{half}_{key}": value
                for half in ("encoder", "decoder")
                for key, value in (("layers", LAYERS), ("attention_heads", HEADS), ("ffn_dim", INNER))
            },
        },
        biased=_BUT_EMBEDDINGS,
    ),
    "distilbert": Architecture(
        "DistilBertForMaskedLM",
        "distilbert",
        {
            **_under(
                "distilbert.embeddings.",
                {"word_embeddings": _WORDS, "position_embeddings": (POSITIONS, WIDTH), "LayerNorm": _NORM},
            ),
            **_under(
                "distilbert.transformer.layer.#.",
                {"sa_layer_norm,output_layer_norm": _NORM, "ffn.lin1": _UP, "ffn.lin2": _DOWN},
            ),
            **_under("distilbert.transformer.layer.#.attention.", {"q_lin,k_lin,v_lin,out_lin": _SQUARE}),
        },
        {
            "dim": WIDTH,
            "hidden_dim": INNER,
            "n_heads": HEADS,
            "n_layers": LAYERS,
            "max_position_embeddings": POSITIONS,
        },
        biased=_BUT_EMBEDDINGS,
        attention="q_lin",
    ),
    "roberta": Architecture(
        "RobertaForMaskedLM",
        "roberta|codebert",
        _bert_like("roberta"),
        biased=_BUT_EMBEDDINGS,
        attention="query",
    ),
    "bert": Architecture(
        "BertForMaskedLM",
        r"bert\b|minilm|\bbge-|\be5-",
        _bert_like("bert"),
        biased=_BUT_EMBEDDINGS,
        attention="query",
    ),
}
