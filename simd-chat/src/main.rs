//! Answers a prompt with a small language model. The model itself is in `simd-examples`.

mod files;
mod hub;

use std::io::Write;
use std::time::Instant;

use anyhow::{Context, Error, Result, ensure};
use clap::{Parser, ValueEnum};
use files::Config;
use rayon::prelude::*;
use safetensors::SafeTensors;
use simd_examples::kernels::llama::{Cache, Format, Model, Q4, Q8, Threads};
use tokenizers::{DecodeOptions, EncodeOptions, Tokenizer};

#[derive(Parser)]
#[command(about, after_help = "RAYON_NUM_THREADS sets the number of threads.")]
struct Options {
    /// What to ask
    prompt: String,
    /// A name on the Hugging Face Hub, or a folder with config.json, tokenizer.json and
    /// model.safetensors
    #[arg(long, default_value = "HuggingFaceTB/SmolLM2-135M-Instruct")]
    model: String,
    /// What the weights are rounded to
    #[arg(long, value_enum, default_value_t = Weights::Q8_0)]
    weights: Weights,
    /// The most tokens of the answer
    #[arg(long, default_value_t = 256)]
    tokens: usize,
    /// Print the prompt's perplexity in place of an answer
    #[arg(long)]
    perplexity: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Weights {
    Bf16,
    #[value(name = "q8_0")]
    Q8_0,
    #[value(name = "q4_0")]
    Q4_0,
    Fp8,
}

struct Rayon;

impl Threads for Rayon {
    fn count(&self) -> usize {
        rayon::current_num_threads()
    }

    fn map<R: Send>(&self, count: usize, job: impl Fn(usize) -> R + Send + Sync) -> Vec<R> {
        (0..count).into_par_iter().map(job).collect()
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    // Within the pool, a layer's jobs start without waking a thread.
    rayon::scope(|_| match options.weights {
        Weights::Bf16 => run::<half::bf16>(&options),
        Weights::Q8_0 => run::<Q8>(&options),
        Weights::Q4_0 => run::<Q4>(&options),
        Weights::Fp8 => run::<float8::F8E4M3>(&options),
    })
}

fn run<F: Format>(options: &Options) -> Result<()> {
    let config = hub::read(&options.model, "config.json")?;
    let config: Config = serde_json::from_slice(&config).context("cannot use config.json")?;
    let shape = config.shape()?;
    let tokenizer = tokenizers::from_file(hub::fetch(&options.model, "tokenizer.json")?);
    let tokenizer = tokenizer.map_err(Error::from_boxed).context("cannot use tokenizer.json")?;
    let prompt = prompt(&tokenizer, options)?;
    let (least, most) = (1 + usize::from(options.perplexity), config.max_position_embeddings);
    ensure!(
        (least..=most).contains(&prompt.len()),
        "the prompt has {} tokens, and must have {least} to {most}",
        prompt.len()
    );
    let is_known = |&token: &u32| (token as usize) < shape.vocabulary;
    ensure!(prompt.iter().all(is_known), "the tokenizer has tokens that the model lacks");
    let model = {
        let bytes = hub::read(&options.model, "model.safetensors")?;
        let file = SafeTensors::deserialize(&bytes).context("cannot use model.safetensors")?;
        Model::<F, _>::load(shape, Rayon, |tensor, sizes| files::values(&file, tensor, sizes))?
    };
    if options.perplexity {
        return Ok(writeln!(std::io::stdout(), "{:.4}", model.perplexity(&prompt))?);
    }
    let room = options.tokens.min(most - prompt.len());
    answer(&model, &tokenizer, &prompt, room, config.eos_token_id)
}

/// A turn of a chat if the model knows ChatML's markers, and else a text to continue.
fn prompt(tokenizer: &Tokenizer, options: &Options) -> Result<Vec<u32>> {
    let encode = |text: &str, is_whole| -> Result<Vec<u32>> {
        let mut how = EncodeOptions::default();
        // A marker that the user types is text like any other.
        (how.add_special_tokens, how.encode_special_tokens) = (is_whole, true);
        Ok(tokenizer.encode(text, &how).wait().map_err(Error::from_boxed)?[0].ids().to_vec())
    };
    let markers = ["<|im_start|>", "<|im_end|>"].map(|marker| tokenizer.token_to_id(marker));
    let ([Some(start), Some(end)], false) = (markers, options.perplexity) else {
        return encode(&options.prompt, true);
    };
    let question = encode(&format!("user\n{}", options.prompt), false)?;
    let (gap, role) = (encode("\n", false)?, encode("assistant\n", false)?);
    Ok([&[start], &question[..], &[end], &gap, &[start], &role].concat())
}

/// Prints the likeliest tokens as they come, and then the speed.
fn answer<F: Format>(
    model: &Model<F, Rayon>,
    tokenizer: &Tokenizer,
    prompt: &[u32],
    most: usize,
    end: u32,
) -> Result<()> {
    let (mut cache, mut out) = (Cache::default(), std::io::stdout().lock());
    let mut text = tokenizer.decode_stream(prompt.to_vec(), DecodeOptions::default());
    let start = Instant::now();
    let mut token = model.next(prompt, &mut cache);
    let (reading, mut count) = (start.elapsed(), 0);
    while count < most && token != end {
        if let Some(piece) = text.step(&[token]).map_err(Error::from_boxed)? {
            write!(out, "{piece}")?;
            out.flush()?;
        }
        (token, count) = (model.next(&[token], &mut cache), count + 1);
    }
    writeln!(out)?;
    eprintln!(
        "read {} tokens at {:.0} a second, and wrote {count} at {:.1} a second",
        prompt.len(),
        prompt.len() as f64 / reading.as_secs_f64(),
        count as f64 / (start.elapsed() - reading).as_secs_f64(),
    );
    Ok(())
}
