//! What a model's configuration and weights say.

use anyhow::{Result, bail, ensure};
use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde::de::IgnoredAny;
use simd_examples::kernels::llama::{BLOCK, Part, Shape, Tensor};

/// `config.json`.
#[derive(Deserialize)]
pub struct Config {
    model_type: String,
    vocab_size: usize,
    num_hidden_layers: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    rope_theta: f32,
    rope_scaling: Option<IgnoredAny>,
    rms_norm_eps: f32,
    #[serde(default)]
    attention_bias: bool,
    #[serde(default)]
    mlp_bias: bool,
    #[serde(default)]
    tie_word_embeddings: bool,
    pub max_position_embeddings: usize,
    pub eos_token_id: u32,
}

impl Config {
    pub fn shape(&self) -> Result<Shape> {
        let has_extras = self.rope_scaling.is_some() || self.attention_bias || self.mlp_bias;
        ensure!(
            self.model_type == "llama" && !has_extras,
            "only Llama models without biases or scaled positions are supported"
        );
        let (width, hidden) = (self.hidden_size, self.intermediate_size);
        let heads = self.num_attention_heads;
        let key_heads = self.num_key_value_heads.unwrap_or(heads);
        ensure!(heads > 0 && heads.is_multiple_of(key_heads), "the heads do not share keys evenly");
        let head_size = self.head_dim.unwrap_or(width / heads);
        let is_whole = |size: &usize| *size > 0 && size.is_multiple_of(BLOCK);
        ensure!(
            [width, hidden, heads.saturating_mul(head_size)].iter().all(is_whole)
                && head_size.is_multiple_of(2),
            "each width must be a multiple of {BLOCK}, and a head's must be even"
        );
        ensure!(self.vocab_size > 0, "the vocabulary is empty");
        Ok(Shape {
            vocabulary: self.vocab_size,
            layers: self.num_hidden_layers,
            width,
            hidden,
            heads,
            key_heads,
            head_size,
            rope_base: self.rope_theta,
            epsilon: self.rms_norm_eps,
            is_tied: self.tie_word_embeddings,
        })
    }
}

/// The values of a tensor, which must have these dimensions.
pub fn values(file: &SafeTensors, tensor: Tensor, sizes: &[usize]) -> Result<Vec<f32>> {
    let name = name(tensor);
    let view = file.tensor(&name)?;
    ensure!(
        view.shape() == sizes,
        "{name} is {:?}, where config.json says {sizes:?}",
        view.shape()
    );
    let halves = view.data().as_chunks().0.iter();
    Ok(match view.dtype() {
        Dtype::BF16 => halves.map(|&it| bf16::from_le_bytes(it).to_f32()).collect(),
        Dtype::F16 => halves.map(|&it| f16::from_le_bytes(it).to_f32()).collect(),
        Dtype::F32 => view.data().as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect(),
        other => bail!("{name} is {other}, and not BF16, F16 or F32"),
    })
}

fn name(tensor: Tensor) -> String {
    let (layer, part) = match tensor {
        Tensor::Embedding => return "model.embed_tokens.weight".into(),
        Tensor::Norm => return "model.norm.weight".into(),
        Tensor::Output => return "lm_head.weight".into(),
        Tensor::Layer(layer, part) => (layer, part),
    };
    let part = match part {
        Part::AttentionNorm => "input_layernorm",
        Part::Query => "self_attn.q_proj",
        Part::Key => "self_attn.k_proj",
        Part::Value => "self_attn.v_proj",
        Part::AttentionOutput => "self_attn.o_proj",
        Part::FeedForwardNorm => "post_attention_layernorm",
        Part::Gate => "mlp.gate_proj",
        Part::Up => "mlp.up_proj",
        Part::Down => "mlp.down_proj",
    };
    format!("model.layers.{layer}.{part}.weight")
}
