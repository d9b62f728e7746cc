//! The numbers that a generic type may be, to judge by its bounds. A wrong guess costs only speed,
//! since any other type runs the user's loop.

use simd_source::{Crate, ItemId, Kind, is_blanket, words};

use super::Reader;
use super::bounds::Bound;
use crate::front::library::numeric;
use crate::front::limits::MAX_IMPLIED_COMBINATIONS;
use crate::front::{Candidate, Scalar};

/// The most generic types of one function that are taken for numbers.
const MAX_SUBJECTS: usize = 4;

/// Other crates' traits, and the usual numbers for them, commonest first. The first row that a type has counts.
const USUAL: [(&str, &str); 5] = [
    ("FftNum Float FloatConst FloatCore NdFloat Real RealField", "f32 f64"),
    ("Unsigned", "u8 u16 u32 u64"),
    ("BitAnd BitOr BitXor Eq Hash Integer Ord PrimInt Shl Shr", "i32 u8 u16 u32 u64"),
    (
        "Add AddAssign ComplexField Div DivAssign LinalgScalar Mul MulAssign Neg Num NumAssign \
         NumCast NumOps One Product Signed Sub SubAssign Sum Zero",
        "f32 f64 i32",
    ),
    ("AsPrimitive Into ToPrimitive", "f32 u8 u16 f64"),
];

/// Those for a type whose bounds say nothing.
const ANY: &str = "f32 u8 f64 i32 u32";

/// What `types(…)` would list, and the choices among them that can occur.
#[derive(Default)]
pub struct Implied {
    pub candidates: Vec<Candidate>,
    pub combinations: Vec<Vec<Scalar>>,
    /// Whether nothing but its use suggests that one of them is a number.
    pub is_doubtful: bool,
}

/// The numbers that two generic types can be together.
struct Relation {
    subjects: [String; 2],
    pairs: Vec<[Scalar; 2]>,
}

fn numbers(names: &str) -> Vec<Scalar> {
    names.split(' ').filter_map(Scalar::named).collect()
}

impl Reader {
    /// Candidates for the parameters of a function and of the `impl` around it whose bounds suggest a
    /// number, and for those of the `wanted` types that are generic.
    pub fn implied(&self, own: &syn::Generics, wanted: &[String]) -> Implied {
        let generics = self.generics_around().into_iter().chain([own]);
        let mut roots =
            Vec::from_iter(generics.flat_map(|it| it.type_params()).map(|it| it.ident.to_string()));
        let is_sized = |it: &Bound| {
            it.item.is_none()
                && (matches!(it.name.as_str(), "Clone" | "Copy" | "Default" | "Sized")
                    || numeric::is_trait(&it.name))
        };
        let has_self =
            self.trait_around().is_some() && self.bounds_on("Self", own).iter().any(is_sized);
        roots.extend(has_self.then(|| "Self".to_owned()));
        let is_projection = |name: &&String| {
            name.split_once("::").is_some_and(|it| roots.iter().any(|root| root == it.0))
        };
        let subjects = Vec::from_iter(roots.iter().chain(wanted.iter().filter(is_projection)));
        let bounds = Vec::from_iter(subjects.iter().map(|it| self.bounds_on(it, own)));
        let relations = subjects.iter().zip(&bounds).flat_map(|it| self.relations(it.0, it.1));
        let relations = Vec::from_iter(relations);
        let mut implied = Implied::default();
        for (subject, bounds) in subjects.into_iter().zip(&bounds) {
            let told = self.numbers_for(subject, bounds, &relations);
            let is_doubtful = told.is_none();
            let types = told.or_else(|| wanted.contains(subject).then(|| numbers(ANY)));
            if let (Some(types), Ok(name)) = (types, syn::parse_str(subject))
                && !types.is_empty()
                && implied.candidates.len() < MAX_SUBJECTS
            {
                implied.is_doubtful |= is_doubtful;
                implied.candidates.push(Candidate {
                    name,
                    types,
                    is_parameter: true,
                    is_implied: true,
                });
            }
        }
        implied.candidates.extend(wanted.iter().find_map(|it| self.written_self(it)));
        implied.combinations = likeliest(&implied.candidates, &relations);
        implied
    }

    /// `Self` in a function that a macro writes for the numbers that it is called with.
    fn written_self(&self, wanted: &str) -> Option<Candidate> {
        let (source, mut types) = (self.source(), Vec::new());
        let writer = self.open().location.writer.filter(|_| wanted == "Self")?;
        let calls = source.named(&source[writer].name).iter();
        for &call in calls.filter(|&&it| source[it].kind == Kind::MacroCall) {
            for number in words(source.text(call)).filter_map(Scalar::named) {
                crate::front::draft::intern(&mut types, number);
            }
        }
        let name = syn::parse_quote!(Self);
        (!types.is_empty() && self.trait_around().is_none()).then_some(Candidate {
            name,
            types,
            is_parameter: false,
            is_implied: true,
        })
    }

    /// `None` if nothing tells.
    fn numbers_for(
        &self,
        subject: &str,
        bounds: &[Bound],
        relations: &[Relation],
    ) -> Option<Vec<Scalar>> {
        let has = |names: &str| {
            bounds.iter().any(|it| it.item.is_none() && names.split(' ').any(|own| own == it.name))
        };
        let row = USUAL.iter().position(|it| has(it.0));
        let implementors = bounds.iter().filter_map(|it| self.implementors(it.item?));
        let related = relations.iter().filter(|it| it.subjects[1] == subject);
        let lists = implementors.chain(related.map(|it| it.pairs.iter().map(|it| it[1]).collect()));
        let listed = lists.reduce(|a, b| a.into_iter().filter(|it| b.contains(it)).collect());
        let is_numeric = |it: &Bound| it.item.is_none() && numeric::is_trait(&it.name);
        let can_be_read = numeric::IS_ON || row == Some(0) || !bounds.iter().any(is_numeric);
        let usual = || row.filter(|_| can_be_read).map(|row| numbers(USUAL[row].1));
        let mut all = Vec::new();
        for number in listed.or_else(usual)? {
            let allows = |bound: &Bound| match (
                bound.name.as_str(),
                bound.argument.as_deref().and_then(Scalar::named),
            ) {
                ("Into", Some(to)) => number.fits_in(to),
                ("From", Some(from)) => from.fits_in(number),
                _ => true,
            };
            let is_allowed = bounds.iter().all(allows) && (row != Some(0) || number.is_float());
            all.extend((is_allowed && !all.contains(&number)).then_some(number));
        }
        Some(all)
    }

    /// The numbers that have one of the crate's traits, unless the source leaves that open.
    fn implementors(&self, of: ItemId) -> Option<Vec<Scalar>> {
        let (source, name) = (self.source(), &self.source()[of].name);
        let headers = self.headers_of(of);
        let all = Vec::from_iter(headers.iter().filter_map(|it| implementor(source, it)));
        let is_open = headers.is_empty()
            || headers.iter().any(|it| is_blanket(it))
            || source.macros_mention(name);
        (!all.is_empty() || !is_open).then_some(all)
    }

    /// The headers of a trait's `impl`s.
    fn headers_of(&self, of: ItemId) -> Vec<&str> {
        let (source, name) = (self.source(), &self.source()[of].name);
        let is_of_it = |&&block: &&ItemId| match self.item(block) {
            Some(syn::Item::Impl(syn::ItemImpl { trait_: Some((_, path, _)), .. })) => {
                path.segments.last().is_some_and(|last| last.ident == name)
            }
            _ => false,
        };
        source.impls_with(name).iter().filter(is_of_it).map(|&it| source.header(it)).collect()
    }

    /// What the crate's `impl`s say of a trait's argument, or of an associated type.
    fn relations(&self, subject: &str, bounds: &[Bound]) -> Vec<Relation> {
        let source = self.source();
        let of_argument = |bound: &Bound| {
            let pair = |header: &str| {
                let argument = words(header).skip_while(|it| *it != bound.name).nth(1)?;
                Some([implementor(source, header)?, Scalar::named(argument)?])
            };
            let pairs = self.headers_of(bound.item?).into_iter().filter_map(pair);
            let subjects = [subject.to_owned(), bound.argument.clone()?];
            Some(Relation { subjects, pairs: pairs.collect() })
        };
        let of_member = subject.rsplit_once("::").and_then(|(owner, name)| {
            let is_given = |&&id: &&ItemId| {
                source[id].kind == Kind::Alias
                    && source[id].owner.is_some_and(|it| source[it].kind == Kind::Impl)
            };
            let pair = |&id: &ItemId| {
                let value = Scalar::named(words(source.text(id)).last()?)?;
                let header = source.header(source[id].owner?);
                Some([implementor(source, header).unwrap_or(value), value])
            };
            let pairs = source.named(name).iter().filter(is_given).map(pair);
            let subjects = [owner.to_owned(), subject.to_owned()];
            Some(Relation { subjects, pairs: pairs.collect::<Option<_>>()? })
        });
        let all = bounds.iter().filter_map(of_argument).chain(of_member);
        all.filter(|it| !it.pairs.is_empty()).collect()
    }
}

/// The number that an `impl` with this header is for, be it by an alias.
fn implementor(source: &Crate, header: &str) -> Option<Scalar> {
    let name = words(header).skip_while(|&it| it != "for").skip(1).last()?;
    let aliased = |&id: &ItemId| {
        let value = source.text(id).split_once('=').filter(|_| source[id].kind == Kind::Alias)?.1;
        Scalar::named(value.trim_matches([' ', ';']))
    };
    let number = Scalar::named(name).or_else(|| source.named(name).iter().find_map(aliased));
    number.filter(|_| header.trim_end().ends_with(name))
}

/// The choices that the relations allow, the commonest numbers first.
fn likeliest(candidates: &[Candidate], relations: &[Relation]) -> Vec<Vec<Scalar>> {
    let position =
        |name: &String| candidates.iter().position(|it| crate::front::spelling(&it.name) == *name);
    let mut all = Candidate::combinations(candidates);
    for Relation { subjects: [first, second], pairs } in relations {
        if let (Some(first), Some(second)) = (position(first), position(second)) {
            all.retain(|chosen| pairs.contains(&[chosen[first], chosen[second]]));
        }
    }
    let rank = |(candidate, number): (&Candidate, &Scalar)| {
        candidate.types.iter().position(|it| it == number).unwrap_or_default()
    };
    all.sort_by_cached_key(|chosen| candidates.iter().zip(chosen).map(rank).sum::<usize>());
    all.truncate(MAX_IMPLIED_COMBINATIONS);
    all
}
