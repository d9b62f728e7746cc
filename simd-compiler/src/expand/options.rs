//! The attribute's arguments.

use proc_macro2::TokenStream;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Ident, Token};

use crate::front::items::Reader;
use crate::front::limits::MAX_TYPE_COMBINATIONS;
use crate::front::refusal::{Limit, Reason, refusal};
use crate::front::{Candidate, Scalar, spelling};
use crate::target::Target;

/// The argument by which an expansion tells the next that it has resolved a `#[cfg]`.
pub const DECIDED: &str = "__decided";

#[derive(Clone, Default)]
pub struct Options {
    /// If there are none, all are meant.
    pub named: Vec<Target>,
    pub is_strict: bool,
    /// A loop that is refused is no error, as long as another is vectorised.
    pub is_best_effort: bool,
    pub candidates: Vec<Candidate>,
    /// The choices of a type for each of them that get kernels.
    pub combinations: Vec<Vec<Scalar>>,
    /// The methods and functions that the user vouches for as `as` conversions.
    pub casts: Vec<String>,
    /// The path to `simd_core`, where the crate does not depend on it itself.
    pub core: Option<syn::Path>,
    /// Each may have removed loops, so that none is left.
    pub decided_predicates: usize,
}

impl Options {
    pub fn parse(arguments: TokenStream, generics: &syn::Generics) -> Result<Self, super::Error> {
        let mut options = Self::default();
        let list = |input: ParseStream| {
            while !input.is_empty() {
                options.argument(input)?;
                if !input.is_empty() {
                    input.parse::<Token![,]>()?;
                }
            }
            Ok(())
        };
        list.parse2(arguments)?;
        let mut combinations = 1;
        for candidate in &mut options.candidates {
            combinations *= candidate.types.len();
            if combinations > MAX_TYPE_COMBINATIONS {
                return Err(
                    refusal(&candidate.name, Reason::PastLimit(Limit::TypeCombinations)).into()
                );
            }
            candidate.is_parameter =
                generics.type_params().any(|it| candidate.name.is_ident(&it.ident));
        }
        options.combinations = Candidate::combinations(&options.candidates);
        Ok(options)
    }

    fn argument(&mut self, input: ParseStream) -> syn::Result<()> {
        let expected =
            |span| Error::new(span, "expected a target such as `neon`, or `strict`, or `types(…)`");
        if input.peek(Token![crate]) {
            self.core = Some(core_path(input)?);
            return Ok(());
        }
        let name: Ident = input.parse().map_err(|error| expected(error.span()))?;
        let target = Target::ALL.into_iter().find(|target| name == target.name());
        match target {
            Some(target) if self.named.contains(&target) => {
                return Err(Error::new(name.span(), format!("`{name}` is listed twice")));
            }
            Some(target) => self.named.push(target),
            None if name == DECIDED => self.decided_predicates += 1,
            None if name == "strict" => self.is_strict = true,
            None if name == "best_effort" => self.is_best_effort = true,
            None if name == "casts" => {
                let usage = "name the methods or functions, as in `casts(widen, cast_from)`";
                let names = cast_names(input).ok().filter(|names| !names.is_empty());
                let names = names.ok_or_else(|| Error::new(name.span(), usage))?;
                self.casts.extend(names.iter().map(Ident::to_string));
            }
            None if name == "types" => {
                let list;
                syn::parenthesized!(list in input);
                for candidate in list.parse_terminated(candidate, Token![,])? {
                    self.add_candidate(candidate)?;
                }
            }
            None => return Err(unknown(&name)),
        }
        Ok(())
    }

    fn add_candidate(&mut self, new: Candidate) -> syn::Result<()> {
        let name = spelling(&new.name);
        if self.candidates.iter().any(|old| spelling(&old.name) == name) {
            return Err(Error::new_spanned(&new.name, format!("`{name}` is listed twice")));
        }
        self.candidates.push(new);
        Ok(())
    }

    /// The same, knowing the parameters of the `impl` around the function, if it lists any of them.
    pub fn within(&self, reader: &Reader) -> Option<Self> {
        let mut options = self.clone();
        let is_around = |candidate: &Candidate| {
            let mut parameters =
                reader.generics_around().into_iter().flat_map(|it| it.type_params());
            parameters.any(|it| candidate.name.is_ident(&it.ident))
        };
        let all = options.candidates.iter_mut().filter(|it| !it.is_parameter && is_around(it));
        (all.map(|it| it.is_parameter = true).count() > 0).then_some(options)
    }

    pub fn targets(&self) -> &[Target] {
        if self.named.is_empty() { &Target::ALL } else { &self.named }
    }
}

/// `crate = path`. Generated modules name it too, so it must not be relative.
pub fn core_path(input: ParseStream) -> syn::Result<syn::Path> {
    let keyword = input.parse::<Token![crate]>()?;
    let usage = "give the path to `simd_core`, as in `crate = my_crate::simd_core`";
    let path = input.parse::<Token![=]>().and_then(|_| input.call(syn::Path::parse_mod_style));
    let path = path.map_err(|_| Error::new_spanned(keyword, usage))?;
    match path.segments.first() {
        Some(first) if first.ident == "self" || first.ident == "super" => {
            Err(Error::new_spanned(first, "start this path with `crate` or with a crate's name"))
        }
        _ => Ok(path),
    }
}

/// `(widen, cast_from)`.
fn cast_names(input: ParseStream) -> syn::Result<Punctuated<Ident, Token![,]>> {
    let list;
    syn::parenthesized!(list in input);
    Punctuated::parse_terminated(&list)
}

/// `T = [f32, f64]`.
fn candidate(input: ParseStream) -> syn::Result<Candidate> {
    let name: syn::Path = input.parse()?;
    let usage = || {
        Error::new_spanned(
            &name,
            format!("list its types, as in `{} = [f32, f64]`", spelling(&name)),
        )
    };
    if input.parse::<Token![=]>().is_err() || !input.peek(syn::token::Bracket) {
        return Err(usage());
    }
    let list;
    syn::bracketed!(list in input);
    let mut types = Vec::new();
    for written in Punctuated::<syn::Type, Token![,]>::parse_terminated(&list)? {
        let text = spelling(&written);
        let scalar = text.rsplit("::").next().and_then(Scalar::named);
        let scalar = scalar.ok_or_else(|| {
            Error::new_spanned(
                &written,
                format!("no lane can hold a `{text}`; list numbers such as `f32`"),
            )
        })?;
        crate::front::draft::intern(&mut types, scalar);
    }
    if types.is_empty() {
        Err(usage())
    } else {
        Ok(Candidate { name, types, is_parameter: false, is_implied: false })
    }
}

fn unknown(name: &Ident) -> Error {
    let written = name.to_string().to_lowercase();
    let targets = Target::ALL.map(Target::name);
    let closest = targets
        .into_iter()
        .chain(["strict", "best_effort", "types", "casts"])
        .min_by_key(|known| strsim::levenshtein(&written, known));
    let hint = match closest
        .filter(|known| strsim::levenshtein(&written, known) <= 2.max(written.len() / 2))
    {
        Some(known) => format!("did you mean `{known}`?"),
        None => format!(
            "the targets are {}, and the options are `strict`, `best_effort`, `types(…)`, `casts(…)` and `crate = path`",
            targets.join(", ")
        ),
    };
    Error::new(name.span(), format!("unknown target `{name}`\nhelp: {hint}"))
}
