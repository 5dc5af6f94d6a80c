//! The reader of InfOCF's `.cl` and `.clq` files. Line ends count as spaces, so it accepts a
//! little more than InfOCF does.

use std::ops::Range;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use worlds_base::{Diagnostic, Source, nearest_name};

use super::{Base, Conditional, Formula};

/// How deep brackets may nest in a formula.
pub const MAX_NESTING: usize = 200;
/// How many undeclared atoms of one file are warned about.
const MAX_WARNINGS: usize = 10;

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
        if reader.peek() == "signature" { reader.file() } else { reader.list(END) }
    }
}

/// The token after the last.
const END: &str = "";

struct Token<'a> {
    /// A name, or the ASCII spelling of a symbol.
    text: &'a str,
    range: Range<usize>,
}

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-' || is_combining_mark(c)
}

fn is_name(token: &str) -> bool {
    token.starts_with(char::is_alphabetic) && !["signature", "conditionals"].contains(&token)
}

fn tokens(source: &Source) -> Result<Vec<Token<'_>>, Diagnostic> {
    let text = source.text();
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let mut length = first.len_utf8();
        let token = match first {
            '/' if rest.starts_with("//") => {
                length = rest.find(['\n', '\r']).unwrap_or(rest.len());
                None
            }
            '/' if rest.starts_with("/*") => {
                let unclosed = || source.error(start..start + 2, "this comment has no `*/`");
                length = rest[2..].find("*/").ok_or_else(unclosed)? + 4;
                None
            }
            '¬' => Some("!"),
            '∧' => Some(","),
            '∨' => Some(";"),
            '∣' => Some("|"),
            '⊤' => Some("Top"),
            '⊥' => Some("Bottom"),
            '\u{200b}' | '\u{feff}' => None,
            _ if first.is_whitespace() => None,
            _ if in_name(first) => {
                length = rest.find(|c| !in_name(c)).unwrap_or(rest.len());
                Some(&rest[..length])
            }
            _ => Some(&rest[..length]),
        };
        tokens.extend(token.map(|text| Token { text, range: start..start + length }));
        start += length;
    }
    let end = tokens.last().map_or(0, |last| last.range.end);
    tokens.push(Token { text: END, range: end..end });
    Ok(tokens)
}

struct Reader<'a> {
    source: &'a Source,
    tokens: Vec<Token<'a>>,
    next: usize,
    atoms: &'a mut Vec<String>,
    index: FxHashMap<String, usize>,
    warnings: &'a mut Vec<Diagnostic>,
    undeclared: usize,
}

impl<'a> Reader<'a> {
    fn new(
        source: &'a Source,
        atoms: &'a mut Vec<String>,
        warnings: &'a mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let index = atoms.iter().cloned().zip(0..).collect();
        let tokens = tokens(source)?;
        Ok(Reader { source, tokens, next: 0, atoms, index, warnings, undeclared: 0 })
    }

    fn peek(&self) -> &'a str {
        self.tokens[self.next].text
    }

    fn take(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        self.next += usize::from(found && token != END);
        found
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.source.error(self.tokens[self.next].range.clone(), message)
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let error = match self.peek() {
            END => self.error(format!("expected {wanted}, but the text ends here")),
            found => self.error(format!("expected {wanted}, found `{found}`")),
        };
        match self.peek() {
            "%" | "#" => error.help("a comment starts with `//`"),
            "&" | "~" | "and" | "or" | "not" => {
                error.help("write `!` for not, `,` for and, and `;` for or")
            }
            name if name.starts_with(|c| in_name(c) && !c.is_alphabetic()) => {
                error.help("a name starts with a letter")
            }
            _ => error,
        }
    }

    fn expect(&mut self, token: &str) -> Result<(), Diagnostic> {
        if self.take(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    fn file(&mut self) -> Result<Vec<Conditional>, Diagnostic> {
        self.expect("signature").map_err(|error| {
            error.help("a base reads like `signature b,f  conditionals birds{ (f|b) }`")
        })?;
        self.signature()?;
        let conditionals = self.block()?;
        if self.peek() == "conditionals" {
            self.warnings.push(self.error("only the first block is used").into_warning());
        }
        while !self.take(END) {
            match self.peek() {
                "conditionals" => drop(self.block()?),
                name if is_name(name) => self.next += 1,
                _ => return Err(self.unexpected("nothing after the closing `}`")),
            }
        }
        Ok(conditionals)
    }

    fn signature(&mut self) -> Result<(), Diagnostic> {
        let mut listed = rustc_hash::FxHashSet::default();
        loop {
            match self.peek() {
                name @ ("Top" | "Bottom") => {
                    return Err(self.error(format!("`{name}` is a constant, not an atom")));
                }
                name if !is_name(name) => return Err(self.unexpected("the name of an atom")),
                name if !listed.insert(self.atom(name)) => {
                    return Err(self.error(format!("the signature lists `{name}` twice")));
                }
                _ => self.next += 1,
            }
            if self.peek() == "conditionals" {
                return Ok(());
            }
            if !self.take(",") {
                return Err(self.unexpected("`,` or `conditionals`"));
            }
        }
    }

    fn atom(&mut self, name: &str) -> usize {
        *self.index.entry(name.nfc().collect()).or_insert_with_key(|name| {
            self.atoms.push(name.clone());
            self.atoms.len() - 1
        })
    }

    fn block(&mut self) -> Result<Vec<Conditional>, Diagnostic> {
        self.expect("conditionals")?;
        if !self.peek().starts_with(in_name) {
            return Err(self.unexpected("a name for the block"));
        }
        self.next += 1;
        self.expect("{")?;
        self.list("}")
    }

    fn list(&mut self, closer: &str) -> Result<Vec<Conditional>, Diagnostic> {
        let mut list = Vec::new();
        if self.take(closer) {
            return Ok(list);
        }
        loop {
            list.push(self.conditional()?);
            if self.take(closer) {
                return Ok(list);
            }
            if !self.take(",") {
                let wanted = if closer == END { "`,`" } else { "`,` or `}`" };
                return Err(self.unexpected(&format!("{wanted} after a conditional")));
            }
            if self.peek() == closer {
                self.next -= 1;
                return Err(self.error("no conditional follows this comma").help("remove it"));
            }
        }
    }

    fn conditional(&mut self) -> Result<Conditional, Diagnostic> {
        let start = self.next;
        let shape = |error: Diagnostic| error.help("`(B|A)` reads: if A, then normally B");
        self.expect("(").map_err(shape)?;
        let consequent = self.formula(0)?;
        self.expect("|").map_err(shape)?;
        let antecedent = self.formula(0)?;
        self.expect(")")?;
        let text: String = self.tokens[start..self.next].iter().map(|token| token.text).collect();
        Ok(Conditional { consequent, antecedent, text: text.nfc().collect() })
    }

    fn formula(&mut self, depth: usize) -> Result<Formula, Diagnostic> {
        self.separated(";", Formula::Or, |reader| {
            reader.separated(",", Formula::And, |reader| reader.literal(depth))
        })
    }

    fn separated(
        &mut self,
        separator: &str,
        join: fn(Vec<Formula>) -> Formula,
        part: impl Fn(&mut Self) -> Result<Formula, Diagnostic>,
    ) -> Result<Formula, Diagnostic> {
        let mut parts = vec![part(self)?];
        while self.take(separator) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn literal(&mut self, depth: usize) -> Result<Formula, Diagnostic> {
        let mut negated = false;
        while self.take("!") {
            negated = !negated;
        }
        let formula = match self.peek() {
            "(" if depth == MAX_NESTING => {
                return Err(self.error(format!("brackets nest more than {MAX_NESTING} deep")));
            }
            "(" => {
                self.next += 1;
                let inner = self.formula(depth + 1)?;
                if self.peek() != ")" {
                    return Err(self.unexpected("`)`"));
                }
                inner
            }
            "Top" => Formula::Constant(true),
            "Bottom" => Formula::Constant(false),
            name if is_name(name) => Formula::Atom(self.used_atom(name)),
            _ => return Err(self.unexpected("an atom, `!` or `(`")),
        };
        self.next += 1;
        Ok(if negated { Formula::Not(Box::new(formula)) } else { formula })
    }

    fn used_atom(&mut self, name: &str) -> usize {
        let known = self.atoms.len();
        let atom = self.atom(name);
        if atom == known && self.undeclared < MAX_WARNINGS {
            self.undeclared += 1;
            let mut warning = self.error(format!("`{name}` is not in the signature"));
            let names = self.atoms[..known].iter().map(String::as_str).chain(["Top", "Bottom"]);
            if let Some(nearest) = nearest_name(name, names).filter(|_| name.len() > 1) {
                warning = warning.help(format!("did you mean `{nearest}`?"));
            }
            self.warnings.push(warning.into_warning());
        }
        atom
    }
}
