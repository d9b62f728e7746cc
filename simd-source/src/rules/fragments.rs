//! Where a fragment ends. Only the plain forms of types and expressions are followed.

use super::Unsure;
use super::trees::{self, EXPRESSION, LITERAL, OTHER, TYPE};
use crate::Kind;
use crate::lexer::{Class, Token};
use crate::outline::outline;

#[derive(Clone, Copy, PartialEq)]
pub enum Specifier {
    Block,
    Expression,
    Identifier,
    Item,
    Lifetime,
    Literal,
    Meta,
    Path,
    Tree,
    Type,
    Visibility,
    /// A pattern or a statement.
    Other,
}

const GROUPS: [Class; 3] = [Class::Group(b'('), Class::Group(b'['), Class::Group(b'{')];
/// The most pairs of braces within one item that are not its last.
const MAX_BRACES: usize = 8;
/// No name is one of these in every edition.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return \
    static struct trait true try type typeof unsafe unsized use virtual where while yield _";
const BINARY: &str = "+ - * / % ^ & | && || << >> == != < > <= >=";

impl Specifier {
    pub fn named(name: &str) -> Self {
        match name {
            "block" => Self::Block,
            "expr" | "expr_2021" => Self::Expression,
            "ident" => Self::Identifier,
            "item" => Self::Item,
            "lifetime" => Self::Lifetime,
            "literal" => Self::Literal,
            "meta" => Self::Meta,
            "path" => Self::Path,
            "tt" => Self::Tree,
            "ty" => Self::Type,
            "vis" => Self::Visibility,
            _ => Self::Other,
        }
    }

    /// How many of these trees of `text` it takes, if it can begin with the first.
    pub(super) fn length(self, text: &str, all: &[Token]) -> Result<Option<usize>, Unsure> {
        let Some(first) = all.first() else { return Ok(None) };
        let (mut parser, one) = (Parser { all, at: 0 }, |fits: bool| Ok(fits.then_some(1)));
        let begins_nothing = matches!(first.text, "," | ";" | "=" | "=>" | "@" | ":" | "->");
        match (self, first.class) {
            (Self::Tree, _) => return one(true),
            (Self::Identifier, class) => return one(class == Class::Word && first.text != "_"),
            (Self::Lifetime, _) => return one(first.is_lifetime()),
            (Self::Block, _) if first.is_fragment() => return Err(Unsure),
            (Self::Block, class) => return one(class == Class::Group(b'{')),
            (Self::Expression, Class::Mark(TYPE)) => return Err(Unsure),
            (Self::Literal, _) => {
                parser.eat("-");
                if parser.eat_class(&[Class::Mark(EXPRESSION)]) {
                    return Err(Unsure);
                }
                return Ok(parser.literal().then_some(parser.at));
            }
            (Self::Visibility, Class::Word) => parser.visibility(),
            (Self::Visibility | Self::Item, _) if begins_nothing => return Err(Unsure),
            _ if begins_nothing => return Ok(None),
            (Self::Type | Self::Path, Class::Quoted | Class::Mark(LITERAL | EXPRESSION))
                if !first.is_lifetime() =>
            {
                return Ok(None);
            }
            (Self::Type | Self::Path, Class::Group(b'{')) => return Ok(None),
            (Self::Type, _) => parser.ty()?,
            (Self::Path, _) => parser.type_path()?,
            (Self::Expression, _) => parser.expression()?,
            (Self::Meta, Class::Word) => {
                parser.path(false)?;
                if !parser.eat_class(&GROUPS) && parser.eat("=") {
                    parser.expression()?;
                }
            }
            (Self::Item, _) => parser.item(text)?,
            _ => return Err(Unsure),
        }
        Ok(Some(parser.at))
    }

    /// A fragment's text, as it stands in what the macro writes.
    pub fn wrapped(self, text: &str, all: &[Token]) -> String {
        let begin = match self {
            Self::Identifier | Self::Lifetime | Self::Tree => return text.to_owned(),
            Self::Type => TYPE,
            Self::Expression => EXPRESSION,
            Self::Literal => LITERAL,
            _ => OTHER,
        };
        let is_path = all.iter().all(|it| it.class == Class::Word || it.text == "::")
            && all.iter().all(|it| it.text != "as");
        let is_compound = matches!(begin, EXPRESSION | LITERAL) && all.len() > 1 && !is_path;
        let (begin, end) = (char::from(begin), char::from(trees::END));
        if is_compound { format!("{begin}({text}){end}") } else { format!("{begin}{text}{end}") }
    }
}

struct Parser<'p> {
    all: &'p [Token<'p>],
    at: usize,
}

impl Parser<'_> {
    fn text(&self) -> &str {
        self.all.get(self.at).map_or("", |it| it.text)
    }

    fn eat_if(&mut self, test: impl Fn(&Token) -> bool) -> bool {
        let fits = self.all.get(self.at).is_some_and(test);
        self.at += usize::from(fits);
        fits
    }

    fn eat(&mut self, text: &str) -> bool {
        self.eat_if(|it| it.text == text)
    }

    fn eat_class(&mut self, classes: &[Class]) -> bool {
        self.eat_if(|it| classes.contains(&it.class))
    }

    fn literal(&mut self) -> bool {
        self.eat_if(|it| match it.class {
            Class::Quoted => !it.is_lifetime(),
            class => class == Class::Mark(LITERAL) || matches!(it.text, "true" | "false"),
        })
    }

    fn visibility(&mut self) {
        let is_limit = |it: &Token| {
            let first = it.group().filter(|_| it.class == Class::Group(b'('));
            let first = first.and_then(|inside| inside.split_whitespace().next());
            matches!(first, Some("crate" | "self" | "super" | "in"))
        };
        _ = self.eat("pub") && self.eat_if(is_limit);
    }

    fn item(&mut self, text: &str) -> Result<(), Unsure> {
        let start = self.all[0].bytes.start;
        let ends = self
            .all
            .iter()
            .take_while(|it| !it.is_fragment())
            .filter(|it| it.text.ends_with([';', '}']));
        let is_item = |last: &&Token| {
            let first = outline(text, start..last.bytes.end).entries.into_iter().next();
            first.is_some_and(|it| it.whole.start == start && it.kind != Kind::Block)
        };
        let end = ends.take(MAX_BRACES).find(is_item).ok_or(Unsure)?.bytes.end;
        self.at = self.all.iter().take_while(|it| it.bytes.end <= end).count();
        Ok(())
    }

    fn segment(&mut self) -> Result<(), Unsure> {
        let is_name = |it: &Token| {
            it.class == Class::Word && !KEYWORDS.split(' ').any(|word| word == it.text)
        };
        self.eat_if(is_name).then_some(()).ok_or(Unsure)
    }

    fn generic_arguments(&mut self) -> Result<(), Unsure> {
        let mut depth = 0;
        loop {
            depth += match self.text() {
                "<" => 1,
                "<<" => 2,
                ">" => -1,
                ">>" => -2,
                "" | ">=" | ">>=" | "<-" => return Err(Unsure),
                _ => 0,
            };
            self.at += 1;
            if depth <= 0 {
                return (depth == 0).then_some(()).ok_or(Unsure);
            }
        }
    }

    /// Generic arguments need a `::` before them in an expression.
    fn path(&mut self, is_type: bool) -> Result<(), Unsure> {
        if self.text() == "<" {
            self.generic_arguments()?;
        } else if !self.eat_class(&[Class::Mark(TYPE)]) {
            self.eat("::");
            self.segment()?;
        }
        loop {
            let has_colons = self.eat("::");
            if self.text().starts_with('<') && (is_type || has_colons) {
                self.generic_arguments()?;
            } else if has_colons {
                self.segment()?;
            } else {
                return Ok(());
            }
        }
    }

    fn type_path(&mut self) -> Result<(), Unsure> {
        self.path(true)?;
        // A bound, a macro's call or a function's parameters.
        (!self.text().starts_with(['+', '!', '('])).then_some(()).ok_or(Unsure)
    }

    fn ty(&mut self) -> Result<(), Unsure> {
        while self.eat("&") || self.eat("&&") || self.eat("*") {
            self.eat_if(|it| it.is_lifetime());
            _ = self.eat("mut") || self.eat("const");
        }
        let is_whole = self.eat_class(&[Class::Mark(TYPE), Class::Group(b'('), Class::Group(b'[')]);
        if is_whole { Ok(()) } else { self.type_path() }
    }

    fn expression(&mut self) -> Result<(), Unsure> {
        loop {
            if self.eat("-") || self.eat("!") || self.eat("*") {
                continue;
            }
            if self.eat("&") || self.eat("&&") {
                (self.eat("mut") || self.text() != "raw").then_some(()).ok_or(Unsure)?;
                continue;
            }
            if self.eat("|") {
                while self.eat_if(|it| it.text != "|") {}
                self.eat("|").then_some(()).ok_or(Unsure)?;
                continue;
            }
            if !(self.literal()
                || self.eat_class(&GROUPS)
                || self.eat_class(&[Class::Mark(EXPRESSION)]))
            {
                self.path(false)?;
                _ = if self.eat("!") {
                    self.eat_class(&GROUPS)
                } else {
                    self.eat_class(&GROUPS[2..])
                };
            }
            loop {
                if self.eat("as") {
                    self.ty()?;
                } else if self.eat(".") {
                    _ = self.literal() || self.path(false).map(|()| true)?;
                } else if !self.eat_class(&GROUPS[..2]) && !self.eat("?") {
                    break;
                }
            }
            if !self.eat_if(|next| BINARY.split(' ').any(|it| it == next.text)) {
                // A range or an assignment goes on.
                let goes_on = self.text().starts_with("..") || self.text().ends_with('=');
                return (!goes_on).then_some(()).ok_or(Unsure);
            }
        }
    }
}
