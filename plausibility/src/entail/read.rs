//! The reader of InfOCF's `.cl` and `.clq` files. Line ends count as spaces, so it accepts a
//! little more than InfOCF does.

use rustc_hash::{FxHashMap, FxHashSet};
use worlds_base::{Diagnostic, Source, Span, nearest_name};
use worlds_language::cursor::{Cursor, Token};
use worlds_language::text::{in_word, is_blank, length_while, line_length, normal, operator};
use worlds_language::tuning::MAX_WARNINGS;

use super::{Base, Conditional, Formula};

impl Base {
    /// Reads a `.cl` file. Undeclared atoms and unused blocks are added to `warnings`.
    pub fn parse(source: &Source, warnings: &mut Vec<Diagnostic>) -> Result<Base, Diagnostic> {
        let mut atoms = Vec::new();
        let conditionals = Reader::new(source, &mut atoms, warnings)?.file()?;
        Ok(Base { atoms, conditionals })
    }

    /// Reads a `.clq` file: a bare list, or a whole `.cl` file. New atoms join [`Base::atoms`].
    pub fn parse_queries(
        &mut self,
        source: &Source,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Conditional>, Diagnostic> {
        let mut reader = Reader::new(source, &mut self.atoms, warnings)?;
        if reader.cursor.peek() == Is("signature") { reader.file() } else { reader.list(End) }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Name,
    /// A keyword or a symbol, by its spelling in ASCII.
    Is(&'static str),
    /// Anything else, such as a word that starts with no letter.
    Stray,
    End,
}

use Kind::*;

const KEYWORDS: [&str; 4] = ["signature", "conditionals", "Top", "Bottom"];
const SYMBOLS: &[(&str, &[&str])] = &[
    ("(", &["("]),
    (")", &[")"]),
    (",", &[",", "∧"]),
    ("!", &["!", "¬"]),
    (";", &[";", "∨"]),
    ("|", &["|", "∣"]),
    ("{", &["{"]),
    ("}", &["}"]),
    ("Top", &["⊤"]),
    ("Bottom", &["⊥"]),
];

fn in_name(c: char) -> bool {
    in_word(c) || c == '-'
}

impl Token for Kind {
    const END: Kind = End;
    const END_NAME: &str = "the end of the text";

    fn advice(cursor: &Cursor<Kind>) -> Option<&'static str> {
        match cursor.here().text() {
            "%" | "#" => Some("a comment starts with `//`"),
            "&" | "~" | "and" | "or" | "not" => {
                Some("write `!` for not, `,` for and, and `;` for or")
            }
            word if cursor.peek() == Stray && word.starts_with(in_name) => {
                Some("a name starts with a letter")
            }
            _ => None,
        }
    }
}

fn tokens(source: &Source) -> Result<Cursor<Kind>, Diagnostic> {
    Cursor::new(source, |start, _| {
        let rest = &source.text()[start..];
        let word = &rest[..length_while(rest, in_name)];
        Ok(if word.starts_with(char::is_alphabetic) {
            (
                Some(KEYWORDS.into_iter().find(|&keyword| keyword == word).map_or(Name, Is)),
                word.len(),
            )
        } else if let Some((symbol, length)) = operator(rest, SYMBOLS) {
            (Some(Is(symbol)), length)
        } else if rest.starts_with(is_blank) {
            (None, length_while(rest, is_blank))
        } else if rest.starts_with("//") {
            (None, line_length(rest))
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let unclosed = || source.error(start..start + 2, "this comment has no `*/`");
            (None, comment.find("*/").ok_or_else(unclosed)? + 4)
        } else {
            (Some(Stray), word.len().max(rest.ceil_char_boundary(1)))
        })
    })
}

struct Reader<'a> {
    cursor: Cursor<Kind>,
    atoms: &'a mut Vec<String>,
    index: FxHashMap<String, usize>,
    warnings: &'a mut Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    fn new(
        source: &Source,
        atoms: &'a mut Vec<String>,
        warnings: &'a mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let index = atoms.iter().cloned().zip(0..).collect();
        Ok(Reader { cursor: tokens(source)?, atoms, index, warnings })
    }

    fn take(&mut self, token: &'static str) -> bool {
        self.cursor.take(Is(token)).is_some()
    }

    fn expect(&mut self, token: &'static str) -> Result<(), Diagnostic> {
        if self.take(token) { Ok(()) } else { Err(self.cursor.expected(&format!("`{token}`"))) }
    }

    fn file(&mut self) -> Result<Vec<Conditional>, Diagnostic> {
        self.expect("signature").map_err(|error| {
            error.help("a base reads like `signature b,f  conditionals birds{ (f|b) }`")
        })?;
        self.signature()?;
        let conditionals = self.block()?;
        if self.cursor.peek() == Is("conditionals") {
            let warning = self.cursor.here().error("only the first block is used");
            self.warnings.push(warning.into_warning());
        }
        loop {
            match self.cursor.peek() {
                End => return Ok(conditionals),
                Is("conditionals") => drop(self.block()?),
                Name => drop(self.cursor.advance()),
                _ => return Err(self.cursor.expected("nothing after the closing `}`")),
            }
        }
    }

    fn signature(&mut self) -> Result<(), Diagnostic> {
        let mut listed = FxHashSet::default();
        loop {
            if let Is(name @ ("Top" | "Bottom")) = self.cursor.peek() {
                return Err(self
                    .cursor
                    .here()
                    .error(format!("`{name}` is a constant, not an atom")));
            }
            let name = self.cursor.expect(Name, "the name of an atom")?;
            if !listed.insert(self.atom(&name)) {
                return Err(name.error(format!("the signature lists `{}` twice", name.text())));
            }
            if self.cursor.peek() == Is("conditionals") {
                return Ok(());
            }
            self.cursor.expect(Is(","), "`,` or `conditionals`")?;
        }
    }

    fn atom(&mut self, name: &Span) -> usize {
        *self.index.entry(normal(name.text())).or_insert_with_key(|name| {
            self.atoms.push(name.clone());
            self.atoms.len() - 1
        })
    }

    fn block(&mut self) -> Result<Vec<Conditional>, Diagnostic> {
        self.expect("conditionals")?;
        if !self.cursor.here().text().starts_with(in_name) {
            return Err(self.cursor.expected("a name for the block"));
        }
        self.cursor.advance();
        self.expect("{")?;
        self.list(Is("}"))
    }

    fn list(&mut self, closer: Kind) -> Result<Vec<Conditional>, Diagnostic> {
        let wanted = if closer == End {
            "`,` after a conditional"
        } else {
            "`,` or `}` after a conditional"
        };
        let mut list = Vec::new();
        while self.cursor.take(closer).is_none() {
            if !list.is_empty() {
                let comma = self.cursor.expect(Is(","), wanted)?;
                if self.cursor.peek() == closer {
                    return Err(comma.error("no conditional follows this comma").help("remove it"));
                }
            }
            list.push(self.conditional()?);
        }
        Ok(list)
    }

    fn conditional(&mut self) -> Result<Conditional, Diagnostic> {
        let start = self.cursor.position;
        let shape = |error: Diagnostic| error.help("`(B|A)` reads: if A, then normally B");
        self.expect("(").map_err(shape)?;
        let consequent = self.formula()?;
        self.expect("|").map_err(shape)?;
        let antecedent = self.formula()?;
        self.expect(")")?;
        let tokens = self.cursor.tokens_since(start);
        let text: String =
            tokens.map(|(kind, text)| if let Is(plain) = kind { plain } else { text }).collect();
        Ok(Conditional { consequent, antecedent, text: normal(&text) })
    }

    fn formula(&mut self) -> Result<Formula, Diagnostic> {
        self.separated(";", Formula::Or, |reader| {
            reader.separated(",", Formula::And, Self::literal)
        })
    }

    fn separated(
        &mut self,
        separator: &'static str,
        join: fn(Vec<Formula>) -> Formula,
        part: impl Fn(&mut Self) -> Result<Formula, Diagnostic>,
    ) -> Result<Formula, Diagnostic> {
        let mut parts = vec![part(self)?];
        while self.take(separator) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn literal(&mut self) -> Result<Formula, Diagnostic> {
        let negated = self.cursor.take_odd(Is("!"));
        let formula = if self.take("(") {
            self.cursor.descend()?;
            let inner = self.formula()?;
            self.cursor.ascend();
            self.expect(")").map(|()| inner)?
        } else if self.take("Top") {
            Formula::Constant(true)
        } else if self.take("Bottom") {
            Formula::Constant(false)
        } else {
            let name = self.cursor.expect(Name, "an atom, `!` or `(`")?;
            Formula::Atom(self.used_atom(&name))
        };
        Ok(if negated { Formula::Not(Box::new(formula)) } else { formula })
    }

    fn used_atom(&mut self, span: &Span) -> usize {
        let (known, name) = (self.atoms.len(), span.text());
        let atom = self.atom(span);
        if atom == known && self.warnings.len() < MAX_WARNINGS {
            let mut warning = span.error(format!("`{name}` is not in the signature"));
            let names = self.atoms[..known].iter().map(String::as_str).chain(["Top", "Bottom"]);
            if let Some(nearest) = nearest_name(name, names) {
                warning = warning.help(format!("did you mean `{nearest}`?"));
            }
            self.warnings.push(warning.into_warning());
        }
        atom
    }
}
