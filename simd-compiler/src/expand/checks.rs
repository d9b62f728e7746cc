//! Has rustc confirm the front end's guesses, each in the scope where the user wrote its name.
//!
//! A wrong guess is a compile error, or else a false condition under which the user's loop runs.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::render::Edits;
use super::{named, numeric, records, spell};
use crate::front::guess::{Conversion, Guess, Guessed, Method, Owner, outside_name};
use crate::front::library::Item;
use crate::front::tree::{CallableId, Function, Order};
use crate::front::{Candidates, Scalar, Type};

/// The checks that stand at the loop. Those of a closure or a function outside it go into `edits`,
/// with whatever else must happen where it is declared.
pub fn checks<'g, 'a: 'g>(
    guesses: impl IntoIterator<Item = &'g Guessed<'a>>,
    function: &Function,
    edits: &mut Edits,
) -> TokenStream {
    let mut distinct = Vec::new();
    guesses.into_iter().for_each(|guess| _ = crate::front::draft::intern(&mut distinct, guess));
    let declaration = |id: CallableId| function.callables[id.0].declaration;
    let mut at_loop = TokenStream::new();
    for Guessed { guess, within } in distinct {
        let check = if function.has_rival(guess) { quote!() } else { check(guess, function) };
        match (within.and_then(declaration), guess) {
            (Some(statement), &Guess::Capture(place, mention)) => {
                let (name, identity) = (capture_name(mention), identity(place));
                edits.insert_before(statement, quote!(let #name = #identity;));
            }
            (Some(statement), &Guess::Outside(path, mention)) => {
                let name = outside_name(mention);
                edits.insert_before(statement, quote!(let #name = &#path;));
            }
            (Some(statement), &Guess::Copied(place, mention)) => {
                let name = outside_name(mention);
                edits.insert_before(statement, quote!(let #name = &unsafe { #place };));
            }
            (Some(statement), _) => edits.insert_before(first_within(statement), unexecuted(check)),
            (None, _) => at_loop.extend(check),
        }
        if let &Guess::Callee(_, id) = guess
            && let Some(statement) = declaration(id)
        {
            edits.insert_after(statement, callee_witness(id, statement, function));
        }
    }
    unexecuted(at_loop)
}

/// The condition that the guesses hold which cannot be compile errors, if there are any.
pub fn condition(
    guesses: &[Guessed],
    function: &Function,
    candidates: Candidates,
) -> Option<TokenStream> {
    let holds = |Guessed { guess, .. }: &Guessed| {
        Some(match guess {
            _ if function.has_rival(guess) => quote!(false),
            &Guess::Capture(place, mention) => {
                let (name, identity) = (capture_name(mention), identity(place));
                quote!((#name == #identity))
            }
            Guess::Numeric { callee, traits, owner, lane, other } => {
                numeric::is_meant(*callee, traits, (owner, *lane), other.as_ref())
            }
            &Guess::Next(element) => {
                let ty = spell::ty(&function.types, candidates, element);
                let names = quote!(<::core::slice::Iter<'_, #ty>>::next, <::core::slice::IterMut<'_, #ty>>::next);
                quote!(
                    ({
                        __simd::unexecuted! { let _ = (#names); }
                        true
                    })
                )
            }
            Guess::Cast { callee, from, to, lanes } => named::cast(*callee, [from, to], *lanes),
            &Guess::Layout(ty) => records::has_layout(&function.types, candidates, ty),
            &Guess::NoIndex(ty) => {
                let ty = spell::ty(&function.types, candidates, ty);
                quote!(({ use __simd::Unindexed as _; __simd::Indexed::<#ty>::LACKS_INDEX }))
            }
            Guess::NoInherent(scalar, name) => records::lacks_method(*scalar, name),
            Guess::Discarded(path) => quote!(__simd::drops_silently(__simd::type_of!(#path))),
            Guess::Hygiene { binding, mention, is_visible } if binding != "self" => {
                let item = spell::ours(quote!(#mention));
                quote!(({
                    fn #item() {}
                    let #binding = __simd::Decoy;
                    let _ = &#binding;
                    __simd::has_type::<__simd::Decoy, _>(&#mention) == #is_visible
                }))
            }
            &Guess::Method(ref method, receiver) => {
                let ty = |id| spell::ty(&function.types, candidates, id);
                let both = match function.types[receiver] {
                    Type::Range(bound) => {
                        let bound = ty(bound);
                        quote!(::core::ops::Range<#bound>, ::core::ops::RangeInclusive<#bound>)
                    }
                    Type::Optional(payload) => {
                        let payload = ty(payload);
                        quote!(::core::option::Option<#payload>, ::core::result::Result<#payload, ()>)
                    }
                    _ => return Some(is_standard_on(method, &ty(receiver))),
                };
                let name = format_ident!("{}", method.name);
                quote!(__simd::is_standard(__simd::borrowing_method!(#both, #name)))
            }
            _ => return None,
        })
    };
    let premises = function.reader.and_then(|reader| reader.premises());
    guesses.iter().filter_map(holds).chain(premises).reduce(|a, b| quote!(#a && #b))
}

/// Whether the method is the standard library's on a value of this type, or on references to one.
pub fn is_standard_on(method: &Method, ty: &TokenStream) -> TokenStream {
    let name = format_ident!("{}", method.name);
    let parameters = (0..method.arity).map(|_| quote!(()));
    let probes = match method.owner {
        Owner::Value => vec![quote!(__simd::reference_method!(#ty, #name(#(#parameters),*)))],
        Owner::Borrowed => vec![quote!(__simd::borrowing_method!(#ty, &mut #ty, #name))],
        Owner::MutableSlice => vec![slice_method(method, &quote!(__simd::conjure::<&mut #ty>()))],
        Owner::Slice => Vec::from(
            [quote!(&), quote!(&mut)]
                .map(|borrow| slice_method(method, &quote!(__simd::conjure::<#borrow #ty>()))),
        ),
    };
    quote!((#(__simd::is_standard(#probes))&&*))
}

/// The probe of a slice's method on this receiver.
pub fn slice_method(method: &Method, receiver: &TokenStream) -> TokenStream {
    let name = format_ident!("{}", method.name);
    let family = if method.owner == Owner::MutableSlice { quote!(Mutable) } else { quote!(Shared) };
    let parameters = (0..method.arity).map(|_| quote!(() = __simd::conjure()));
    quote!(__simd::owner_method!(#family, #receiver, #name[&mut self](#(#parameters),*)))
}

/// A statement that compiles only if the probe finds the standard library's method.
pub fn require_standard(probe: TokenStream, span: Span) -> TokenStream {
    let found = Ident::new("__found", spell::at(span));
    quote_spanned!(spell::at(span)=> { let #found = #probe; __simd::require_standard(#found); })
}

fn unexecuted(checks: TokenStream) -> TokenStream {
    if checks.is_empty() { checks } else { quote!(__simd::unexecuted! { #checks }) }
}

/// The statement before which names mean what they do in the body of this closure or function.
fn first_within(declaration: &syn::Stmt) -> &syn::Stmt {
    match declaration {
        syn::Stmt::Item(syn::Item::Fn(function)) => {
            function.block.stmts.first().unwrap_or(declaration)
        }
        _ => declaration,
    }
}

fn capture_name(mention: Order) -> Ident {
    format_ident!("__captured{}", mention.0)
}

/// Where a variable or a field of one leads, through any references.
fn identity(place: &syn::Expr) -> TokenStream {
    let place = match place {
        // The user's own place is valid, and only a `Sized` field can be unaligned.
        syn::Expr::Field(_) => quote!(unsafe { __simd::Place::at(&raw const #place) }),
        _ => quote!(__simd::Place::of(&#place)),
    };
    quote!((#place.referent().referent().referent().identity()))
}

fn callee_name(id: CallableId) -> Ident {
    format_ident!("__callee{}", id.0)
}

/// Gives a closure's type, or a function, a name that nothing hides.
fn callee_witness(id: CallableId, declaration: &syn::Stmt, function: &Function) -> TokenStream {
    let witness = callee_name(id);
    if let syn::Stmt::Item(syn::Item::Fn(item)) = declaration {
        let name = spell::ours(quote::ToTokens::to_token_stream(&item.sig.ident));
        return quote!(use #name as #witness;);
    }
    let name = function.variables.iter().find(|it| it.closure == Some(id)).map(|it| &it.name);
    quote!(let #witness = __simd::type_of_value(&#name);)
}

fn check(guess: &Guess, function: &Function) -> TokenStream {
    match guess {
        &Guess::Callee(path, id) => {
            let mut witness = quote::ToTokens::into_token_stream(callee_name(id));
            if let Some(syn::Stmt::Item(_)) = function.callables[id.0].declaration {
                witness = quote!(__simd::type_of_value(&#witness));
            }
            quote_spanned!(spell::at(path.span())=> __simd::same_callee(#witness, &#path);)
        }
        Guess::TypeName(path, scalar) => {
            let meant = scalar.path();
            quote_spanned!(spell::at(path.span())=> __simd::same_type::<#path, #meant>();)
        }
        &Guess::Type(written, meant) => {
            let meant = spell::ty(&function.types, Candidates { all: &[], chosen: &[] }, meant);
            let is_inferred = |tokens: &TokenStream| {
                crate::front::identifiers(tokens.clone()).iter().any(|it| it == "_")
            };
            let written = quote::ToTokens::to_token_stream(written);
            match is_inferred(&meant) && (is_inferred(&written) || meant.to_string() == "_") {
                true => quote!(),
                false => {
                    quote_spanned!(spell::at(written.span())=> __simd::same_type::<#written, #meant>();)
                }
            }
        }
        Guess::Item(written, meant, arguments) => {
            records::same_item(&function.types, written, meant, arguments)
        }
        Guess::Function(path, item, arguments) => same_function(path, item, arguments),
        Guess::Conversion { path, from, to, how } => {
            let meant = match how {
                Conversion::From => quote!(<#to as ::core::convert::From<#from>>::from),
                Conversion::TryFrom => quote!(<#to as ::core::convert::TryFrom<#from>>::try_from),
                Conversion::Into => quote!(<#from as ::core::convert::Into<#to>>::into),
                Conversion::Clone => quote!(<#from as ::core::clone::Clone>::clone),
                Conversion::Transmute => quote!(::core::mem::transmute::<#from, #to>),
            };
            quote_spanned!(spell::at(path.span())=> __simd::same_function(#meant, #path);)
        }
        Guess::Operator { callee, method, operands } => named::operator(*callee, *method, operands),
        Guess::Alone(name, scalar) => {
            let (name, ty) = (spell::ours(quote!(#name)), scalar.path());
            quote! {
                __simd::no_other_method!(#name, &mut #ty);
                __simd::require_standard(__simd::borrowing_method!(#ty, #ty, #name));
            }
        }
        Guess::Default(path, scalar) => {
            let owner = scalar.map_or(quote!(_), Scalar::path);
            quote_spanned!(spell::at(path.span())=> __simd::same_function(<#owner as ::core::default::Default>::default, #path);)
        }
        // No `use` can name it, and the code around the kernel repeats the user's own call.
        Guess::Macro(name) if name == "cfg" => quote!(),
        // A name from a glob may not shadow another macro.
        Guess::Macro(name) => {
            let name = syn::Ident::new(&name.to_string(), spell::at(name.span()));
            quote!({ use __simd::macros::*; use #name as _; })
        }
        Guess::Binding(name) => {
            let name = syn::Ident::new(&name.to_string(), spell::at(name.span()));
            quote_spanned!(name.span()=> {
                let __matched = ::core::marker::PhantomData;
                match __simd::value_of(__matched) { #name if true => { let _ = #name; } _ => {} }
                __simd::binds(__matched, __simd::Decoy);
            })
        }
        Guess::Method(..)
        | Guess::Layout(_)
        | Guess::NoIndex(_)
        | Guess::NoInherent(..)
        | Guess::Cast { .. }
        | Guess::Next(_)
        | Guess::Numeric { .. }
        | Guess::Hygiene { .. }
        | Guess::Discarded(_)
        | Guess::Capture(..)
        | Guess::Copied(..)
        | Guess::Outside(..) => quote!(),
    }
}

/// Each function has a type of its own, so two names of one type name one function.
fn same_function(path: &syn::ExprPath, item: &Item, arguments: &[Scalar]) -> TokenStream {
    let types: Vec<TokenStream> = arguments.iter().map(|&scalar| scalar.path()).collect();
    let own = |owner: &Scalar| {
        let (owner, name) = (owner.path(), path.path.segments.last().map(|last| &last.ident));
        quote!(<#owner>::#name)
    };
    let meant = match item {
        Item::Method(owner, _)
        | Item::FromBits(owner)
        | Item::FromF32(owner)
        | Item::FromBytes { integer: owner, .. } => own(owner),
        Item::Ordering { name, is_trait } => {
            let (name, ty) = (format_ident!("{name}"), &types[0]);
            if *is_trait {
                quote!(<#ty as ::core::cmp::Ord>::#name)
            } else {
                quote!(::core::cmp::#name::<#ty>)
            }
        }
        Item::Helper(name) => {
            let name = format_ident!("{name}");
            quote!(__simd::scalar::#name)
        }
        Item::Present if path.path.is_ident("Some") => quote!(::core::option::Option::Some::<()>),
        Item::Present if path.path.is_ident("Ok") => quote!(::core::result::Result::Ok::<(), ()>),
        Item::Error if path.path.is_ident("Err") => quote!(::core::result::Result::Err::<(), ()>),
        Item::Absent => quote!(::core::option::Option::None::<__simd::Decoy>),
        Item::Zip if path.path.segments.iter().any(|it| it.ident == "Iterator") => {
            quote!(<::core::iter::Empty<()> as ::core::iter::Iterator>::zip::<[(); 0]>)
        }
        Item::Zip => quote!(::core::iter::zip::<[(); 0], [(); 0]>),
        Item::Swap => quote!(::core::mem::swap::<#(#types)*>),
        Item::Replace => quote!(::core::mem::replace::<#(#types)*>),
        Item::Pointer(name) => {
            let name = format_ident!("{name}");
            quote!(::core::ptr::#name::<#(#types)*>)
        }
        Item::Hint(name) => {
            let name = format_ident!("{name}");
            quote!(::core::hint::#name::<#(#types)*>)
        }
        Item::Repeat { is_counted: true } => quote!(::core::iter::repeat_n::<()>),
        Item::Repeat { is_counted: false } => quote!(::core::iter::repeat::<()>),
        Item::Take => quote!(::core::mem::take::<()>),
        Item::FromFn(_) => {
            let mut bare = path.clone();
            bare.path.segments.iter_mut().for_each(|it| it.arguments = syn::PathArguments::None);
            let meant = quote!(::core::array::from_fn::<(), 0, fn(::core::primitive::usize)>);
            return quote_spanned!(spell::at(path.span())=> __simd::same_function(#meant, #bare););
        }
        Item::FromTuple | Item::ToArray { .. } => named::to_array(path, &types),
        Item::SizeOf(scalar) => {
            let ty = scalar.path();
            quote!(::core::mem::size_of::<#ty>)
        }
        Item::Erf => quote!(__simd::erf::<#(#types)*>),
        _ => return quote!(),
    };
    quote_spanned!(spell::at(path.span())=> __simd::same_function(#meant, #path);)
}
