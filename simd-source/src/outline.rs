//! Cuts a module, an `impl` or a block into its items.

use std::ops::Range;

use crate::Kind;
use crate::lexer::{Class, Token, tokens};

/// One item, as bytes of its file.
pub struct Entry<'t> {
    pub kind: Kind,
    /// That of a macro's call is the macro's.
    pub name: &'t str,
    /// What stands between the brackets of each.
    pub attributes: Vec<Range<usize>>,
    /// What stands in the brackets after `pub`, which is nothing if there are none.
    pub visibility: Option<&'t str>,
    /// From its first attribute on.
    pub whole: Range<usize>,
    /// From after its visibility on.
    pub bytes: Range<usize>,
    /// The inside of its last brackets, or its value.
    pub body: Option<Range<usize>>,
}

#[derive(Default)]
pub struct Outline<'t> {
    pub inner_attributes: Vec<Range<usize>>,
    pub entries: Vec<Entry<'t>>,
}

/// Each pair of brackets that is in no item becomes a [`Kind::Block`].
pub fn outline(text: &str, bytes: Range<usize>) -> Outline<'_> {
    let (all, mut outline) = (tokens(text, bytes), Outline::default());
    let (mut rest, mut starts_statement) = (&all[..], true);
    while let Some(first) = rest.first() {
        let mut attributes = Vec::new();
        while rest.first().is_some_and(|it| it.text == "#") {
            let is_inner = rest.get(1).is_some_and(|it| it.text == "!");
            let at = 1 + usize::from(is_inner);
            let Some(group) = rest.get(at).filter(|it| it.class == Class::Group(b'[')) else {
                break;
            };
            if is_inner { &mut outline.inner_attributes } else { &mut attributes }
                .push(group.inside());
            rest = &rest[at + 1..];
        }
        let mut visibility = None;
        if rest.first().is_some_and(|it| it.text == "pub") {
            let limit = rest.get(1).filter(|it| it.class == Class::Group(b'('));
            visibility = Some(limit.map_or("", |group| text[group.inside()].trim()));
            rest = &rest[1 + usize::from(limit.is_some())..];
        }
        let Some(next) = rest.first() else { break };
        let block = matches!(next.class, Class::Group(_)).then_some((Kind::Block, "", 1));
        let Some((kind, name, count)) = starts_statement.then(|| item(rest)).flatten().or(block)
        else {
            (starts_statement, rest) = (next.text == ";", &rest[1..]);
            continue;
        };
        let own;
        (own, rest) = rest.split_at(count);
        let last = &own[count - 1];
        starts_statement = kind != Kind::Block || last.class == Class::Group(b'{');
        outline.entries.push(Entry {
            kind,
            name,
            attributes,
            visibility,
            whole: first.bytes.start..last.bytes.end,
            bytes: next.bytes.start..last.bytes.end,
            body: body(kind, own),
        });
    }
    outline
}

fn body(kind: Kind, own: &[Token]) -> Option<Range<usize>> {
    let last = own.last()?;
    match kind {
        Kind::Constant | Kind::Static => {
            Some(own.iter().find(|it| it.text == "=")?.bytes.end..last.bytes.start)
        }
        _ => matches!(last.class, Class::Group(_)).then(|| last.inside()),
    }
}

/// The item that the tokens begin with, and how many of them it has.
fn item<'t>(all: &[Token<'t>]) -> Option<(Kind, &'t str, usize)> {
    let text = |at: usize| all.get(at).map_or("", |it| it.text);
    let is_word = |at: usize| all.get(at).is_some_and(|it| it.class == Class::Word);
    let mut at = 0;
    while match text(at) {
        "const" => matches!(text(at + 1), "fn" | "unsafe" | "async" | "extern"),
        "unsafe" | "async" | "safe" | "auto" | "default" => is_word(at + 1),
        "extern" => text(at + 1) != "crate",
        abi => at > 0 && abi.starts_with('"'),
    } {
        at += 1;
    }
    let kind = match text(at) {
        "impl" => Kind::Impl,
        "use" => Kind::Use,
        "macro_rules" if text(at + 1) == "!" => {
            return Some((Kind::MacroDefinition, all.get(at + 2)?.name(), all.len().min(at + 4)));
        }
        braces if at > 0 && braces.starts_with('{') => return Some((Kind::MacroCall, "", at + 1)),
        "extern" => Kind::ExternCrate,
        _ if !is_word(at + 1) => return macro_call(all),
        "fn" => Kind::Function,
        "struct" => Kind::Struct,
        "enum" => Kind::Enum,
        "union" => Kind::Union,
        "trait" => Kind::Trait,
        "mod" => Kind::Module,
        "type" => Kind::Alias,
        "const" => Kind::Constant,
        "static" => Kind::Static,
        _ => return None,
    };
    let name = match kind {
        Kind::Impl | Kind::Use | Kind::ExternCrate => "",
        _ => all.get(at + 1 + usize::from(text(at + 1) == "mut"))?.name(),
    };
    let needs_semicolon = matches!(kind, Kind::Use | Kind::Constant | Kind::Static | Kind::Alias);
    // Braces between angle brackets are a constant argument.
    let mut angles = 0;
    let last = (at + 1..all.len()).find(|&index| match all[index].class {
        Class::Mark(b';') => true,
        Class::Group(b'{') => angles == 0 && !needs_semicolon,
        Class::Mark(mark) => {
            angles += i32::from(mark == b'<') - i32::from(mark == b'>' && text(index - 1) != "-");
            false
        }
        _ => false,
    })?;
    Some((kind, name, last + 1))
}

fn macro_call<'t>(all: &[Token<'t>]) -> Option<(Kind, &'t str, usize)> {
    let length = all.iter().take_while(|it| it.class == Class::Word || it.text == ":").count();
    let [name, bang, group, ..] = all.get(length.checked_sub(1)?..)? else { return None };
    let is_keyword = matches!(name.text, "if" | "while" | "match" | "return" | "break");
    (bang.text == "!" && matches!(group.class, Class::Group(_)) && !is_keyword)
        .then(|| (Kind::MacroCall, name.name(), length + 2))
}
