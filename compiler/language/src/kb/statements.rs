//! The statements of a file: facts, defaults, queries, `distinct` and `tolerance`.

use dashu::rational::RBig;
use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;
use worlds_base::{Diagnostic, Source, Span, nearest_name};

use super::KnowledgeBase;
use super::formulas::{Parser, capitalised, is_variable};
use super::lexer::{Kind, tokens};
use crate::symbols::SymbolTable;
use crate::text::normal_name;
use crate::tuning::MAX_ARITY;
use crate::{Comparison, Expr, Formula, Proportion, Relation, Statement, Theory, Tolerance};

/// What has been read so far, from a file and from the command line.
#[derive(Default)]
pub struct Reader {
    pub theory: Theory,
    pub symbols: SymbolTable,
    /// What is legal, but probably not what was meant.
    pub doubts: Vec<Diagnostic>,
    tolerances: FxHashMap<String, Tolerance>,
    /// Resolved last, since a `tolerance` line may come before the names it uses.
    priorities: Vec<(Span, Span)>,
}

impl Reader {
    /// Reads statements. `origin` goes into the names of their unnamed tolerances.
    pub fn read(&mut self, source: &Source, origin: &str) -> Result<(), Diagnostic> {
        let mut parser = Parser::new(self, tokens(source)?, origin);
        while !parser.cursor.is_done() {
            parser.statement()?;
            parser.end()?;
        }
        Ok(())
    }

    /// Reads one query, with or without the word `query`.
    pub fn read_query(&mut self, source: &Source, origin: &str) -> Result<(), Diagnostic> {
        let mut parser = Parser::new(self, tokens(source)?, origin);
        parser.cursor.take(Kind::Query);
        let query = parser.sentence()?;
        parser.end()?;
        if !parser.cursor.is_done() {
            return Err(parser.cursor.here().error("each query needs its own `-q`"));
        }
        self.theory.queries.push(query);
        Ok(())
    }

    pub fn tolerance(&mut self, name: String) -> Tolerance {
        let names = &mut self.theory.tolerances;
        *self.tolerances.entry(name).or_insert_with_key(|name| {
            names.push(name.clone());
            Tolerance(names.len() - 1)
        })
    }

    pub fn finish(mut self) -> Result<KnowledgeBase, Diagnostic> {
        self.symbols.reject_case_variants()?;
        self.theory.priorities = self.resolve_priorities()?;
        self.theory.priorities.sort_unstable();
        self.theory.vocabulary = self.symbols.vocabulary.clone();
        Ok(KnowledgeBase { theory: self.theory, symbols: self.symbols, doubts: self.doubts })
    }

    fn resolve_priorities(&self) -> Result<Vec<(Tolerance, Tolerance)>, Diagnostic> {
        let resolve = |span: &Span| {
            let name = normal_name(span);
            self.tolerances.get(&name).copied().ok_or_else(|| {
                let known = self.theory.tolerances.iter().map(String::as_str);
                let advice = match nearest_name(&name, known) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!("name it where it is used, as in `~=_{name}` or `~>_{name}`"),
                };
                span.error(format!("no comparison has a tolerance named `{name}`")).help(advice)
            })
        };
        let pairs = self.priorities.iter().map(|(a, b)| Ok((resolve(a)?, resolve(b)?)));
        let pairs: Vec<_> = pairs.collect::<Result<_, Diagnostic>>()?;
        let Err(cycle) = toposort(&DiGraphMap::<_, ()>::from_edges(&pairs), None) else {
            return Ok(pairs);
        };
        let line = pairs.iter().rposition(|&(a, _)| a == cycle.node_id()).unwrap_or(0);
        let span = &self.priorities[line].0;
        Err(span
            .error(format!("the `tolerance` lines form a cycle through `{}`", span.text()))
            .help("no tolerance can be far smaller than itself: remove or reverse one line"))
    }
}

impl Parser<'_> {
    fn statement(&mut self) -> Result<(), Diagnostic> {
        match self.cursor.peek() {
            Kind::Tolerance => self.priorities()?,
            Kind::Query => {
                self.cursor.advance();
                let query = self.sentence()?;
                self.reader.theory.queries.push(query);
            }
            kind => {
                let known =
                    if kind == Kind::Distinct { self.distinct()? } else { self.sentence()? };
                self.reader.theory.statements.push(known);
            }
        }
        Ok(())
    }

    fn end(&mut self) -> Result<(), Diagnostic> {
        self.cursor.expect(Kind::End, "the end of the statement").map(drop)
    }

    /// A closed formula or a default.
    fn sentence(&mut self) -> Result<Statement, Diagnostic> {
        let start = self.cursor.position;
        let mut formula = self.formula()?;
        if let Some(arrow) = self.cursor.take(Kind::Default) {
            formula = self.default(formula, &arrow)?;
        } else if self.cursor.peek() != Kind::End {
            return Err(self.cursor.expected("the end of the statement"));
        } else if let Some((_, span)) = self.scope.free().first() {
            let (name, constant) = (span.text(), capitalised(span.text()));
            return Err(span
                .error(format!("the variable `{name}` is not bound"))
                .help(format!("bind it with `forall {name} (…)` or `exists {name} (…)`, in brackets that reach this far"))
                .help(format!("if it names an individual, start it with a capital: `{constant}`")));
        }
        self.binders.clear();
        self.repeated = 0;
        Ok(Statement::new(self.scope.close(formula), self.cursor.since(start)))
    }

    fn default(&mut self, condition: Formula, arrow: &Span) -> Result<Formula, Diagnostic> {
        let tolerance = Some(self.tolerance(arrow));
        let body = self.formula()?;
        let free = self.scope.free();
        if free.is_empty() {
            return Err(arrow
                .error("this default has no free variable, so there is nothing to take a share of")
                .help("variables start in lower case and need no quantifier: `Bird(x) ~> Fly(x)`")
                .help("for a rule with no exceptions, write `->`"));
        }
        if free.len() > MAX_ARITY {
            return Err(arrow.error(format!("more variables than the limit of {MAX_ARITY}")));
        }
        if let Some((_, span)) = free.iter().find(|(var, _)| self.binders.contains(var)) {
            return Err(span
                .error(format!("`{}` is both bound and free in this default", span.text()))
                .help("a default ranges over its free variables by itself: remove the quantifier")
                .help("if two variables were meant, rename the bound one"));
        }
        let vars = free.into_iter().map(|(var, _)| var).collect();
        Ok(Formula::Compare(Box::new(Comparison {
            left: Expr::Proportion(Box::new(Proportion { vars, body, condition })),
            relation: Relation::Equal,
            right: Expr::Number(RBig::ONE),
            tolerance,
        })))
    }

    /// The tolerance of the operator just taken: the one that its label names, or its own.
    pub fn tolerance(&mut self, operator: &Span) -> Tolerance {
        let name = match self.cursor.take(Kind::Label) {
            None => format!("@{}{}:{}", self.origin, operator.line(), operator.column()),
            Some(label) => match normal_name(&label).strip_prefix('_') {
                Some(name) => name.trim_matches(['{', '}']).to_owned(),
                None => label.text().nfkc().collect(),
            },
        };
        self.reader.tolerance(name)
    }

    fn distinct(&mut self) -> Result<Statement, Diagnostic> {
        let start = self.cursor.position;
        self.cursor.advance();
        let (mut constants, mut seen) = (Vec::new(), FxHashSet::default());
        loop {
            let span = self.cursor.expect(Kind::Name, "a constant")?;
            let name = normal_name(&span);
            if is_variable(&name) {
                return Err(span
                    .error(format!("`distinct` takes constants, and `{name}` is a variable"))
                    .help(format!("start it with a capital: `{}`", capitalised(&name))));
            }
            let constant = self.reader.symbols.constant(&name, span.clone())?;
            if !seen.insert(constant) {
                return Err(span
                    .error(format!("`{name}` is listed twice, and cannot differ from itself"))
                    .help("remove one of them"));
            }
            constants.push(constant);
            if self.cursor.take(Kind::Comma).is_none() {
                return Ok(Statement::new(Formula::Distinct(constants), self.cursor.since(start)));
            }
        }
    }

    fn priorities(&mut self) -> Result<(), Diagnostic> {
        self.cursor.advance();
        let mut smaller = self.tolerance_name()?;
        if self.cursor.peek() != Kind::MuchLess {
            let here = self.cursor.here();
            return Err(here
                .error("expected `<<`")
                .help("`tolerance a << b` orders two tolerances; `--tau a=0.01` sets a value"));
        }
        while self.cursor.take(Kind::MuchLess).is_some() {
            let larger = self.tolerance_name()?;
            self.reader.priorities.push((smaller, larger.clone()));
            smaller = larger;
        }
        Ok(())
    }

    fn tolerance_name(&mut self) -> Result<Span, Diagnostic> {
        match self.cursor.peek() {
            Kind::Name | Kind::Number | Kind::Position => Ok(self.cursor.advance()),
            _ => Err(self.cursor.expected("the name of a tolerance")),
        }
    }
}
