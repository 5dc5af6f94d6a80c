//! The lines of an `.mln` file: includes, sorts, declarations and rules.

use std::path::Path;

use dashu::base::Inverse;
use dashu::float::FBig;
use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Source, Span};

use super::Reader;
use super::clauses::parts;
use super::formulas::Rule;
use super::lexer::{Kind, Kind::*, tokens};
use crate::cursor::Parsed;
use crate::model::rules::{exponential, number_at, soften, universal};
use crate::text::normal_name;
use crate::tuning::{MAX_INCLUDES, WEIGHT_BITS};
use crate::{Formula, Quantity, Sort, Symbol, Term, Var};

/// The weight of a soft rule.
enum Weight {
    Plain(RBig),
    /// The natural logarithm of this number, which is then the rule's exact factor.
    Logarithm(RBig),
}

/// What pracmln takes `logx(0)` to be.
const LOGX_OF_ZERO: i8 = -100;

impl Reader<'_> {
    pub fn statement(&mut self) -> Parsed<()> {
        let is_new = self.symbols.get(&normal_name(&self.cursor.here())).is_none();
        match [0, 1, 2].map(|places| self.cursor.ahead(places)) {
            [Directive, ..] => self.include(),
            [Name, Equal, _] if self.is_sort_definition() => self.sort_definition(),
            [Number | Mark('+' | '-'), ..] => self.soft_rule(),
            [Name, Mark('('), _] if is_new && self.is_logarithm() => self.soft_rule(),
            [Name, Name, Mark('(')] if self.is_declaration(1) => self.function(),
            [Mark('*'), Name, _] if self.is_declaration(1) => self.predicate(),
            [Name, ..] if self.is_declaration(0) && (is_new || self.repeats_declaration()) => {
                self.predicate()
            }
            _ => self.hard_rule(),
        }
    }

    fn include(&mut self) -> Parsed<()> {
        let directive = self.cursor.advance();
        if directive.text() != "#include" {
            let error =
                directive.error(format!("the directive `{}` is not supported", directive.text()));
            return Err(error.help("a comment starts with `//`"));
        }
        let span = self.cursor.expect(Name, "a file name in quotation marks")?;
        let path = Path::new(span.source.name()).with_file_name(span.text().trim_matches('"'));
        if path.extension().is_some_and(|extension| extension == "cpp") {
            return Err(span.error("linked-in C++ functions are not supported"));
        }
        let found = std::fs::canonicalize(&path)
            .map_err(|cause| span.error(format!("cannot read {}: {cause}", path.display())))?;
        if !self.files.insert(found) {
            return Ok(());
        } else if self.files.len() > MAX_INCLUDES {
            return Err(span.error(format!("this is past the limit of {MAX_INCLUDES} files")));
        }
        let outer = std::mem::replace(&mut self.cursor, tokens(&Source::read(path)?)?);
        self.lines(Self::statement)?;
        self.cursor = outer;
        Ok(())
    }

    /// Whether the line, from so many tokens on, is a name with at most a list of names after it.
    fn is_declaration(&self, from: usize) -> bool {
        let mut rest = (from + 1..).map(|places| self.cursor.ahead(places)).peekable();
        if rest.next_if_eq(&Mark('(')).is_some() {
            while rest.next_if(|kind| matches!(kind, Name | Not | Mark(',' | '?'))).is_some() {}
            if rest.next() != Some(Mark(')')) {
                return false;
            }
        }
        matches!(rest.next(), Some(End | Number | Mark('-')))
    }

    /// Whether a line that could declare a known predicate has the same sorts as its declaration.
    fn repeats_declaration(&self) -> bool {
        let symbol = self.symbols.get(&normal_name(&self.cursor.here()));
        let sorts = symbol.iter().flat_map(|&symbol| &self.symbols.vocabulary[symbol].arguments);
        let places = (1..).take_while(|&places| self.cursor.ahead(places) != End);
        let names = places.filter(|&places| self.cursor.ahead(places) == Name);
        let sorts = sorts.map(|&sort| self.symbols.sort_name(sort));
        names.map(|places| self.cursor.text(places)).eq(sorts)
    }

    /// The sorts in brackets after a declared name, each with the `!` or `?` that may follow it.
    fn argument_sorts(&mut self) -> Parsed<Vec<(Sort, Option<Quantity>)>> {
        let mut sorts = Vec::new();
        if self.cursor.take(Mark('(')).is_none() || self.cursor.take(Mark(')')).is_some() {
            return Ok(sorts);
        }
        loop {
            let name = self.cursor.expect(Name, "a sort")?;
            // Tuffy lets a name for the argument follow its sort.
            self.cursor.take(Name);
            let exactly = self.cursor.take(Not).map(|_| Quantity::Exactly(1));
            let mark = exactly.or_else(|| self.cursor.take(Mark('?')).map(|_| Quantity::AtMost(1)));
            sorts.push((self.sort(&name)?, mark));
            if self.cursor.take(Mark(',')).is_none() {
                return self.cursor.expect(Mark(')'), "`,` or `)`").map(|_| sorts);
            }
        }
    }

    /// Gives a symbol its sorts, or checks them if it was declared before.
    fn declare(&mut self, symbol: Symbol, sorts: Vec<Sort>, result: Sort, at: &Span) -> Parsed<()> {
        let entry = self.symbols.entry(symbol);
        let (is_repeated, first) = (entry.uses > 1, entry.first_use.clone());
        let signature = &mut self.symbols.vocabulary.list_mut(symbol)[symbol.index()];
        if is_repeated && (&signature.arguments, signature.result) != (&sorts, result) {
            return Err(
                at.error(format!("`{}` is declared with other sorts at {first}", at.text()))
            );
        }
        (signature.arguments, signature.result) = (sorts, result);
        Ok(())
    }

    fn predicate(&mut self) -> Parsed<()> {
        let start = self.cursor.position;
        let is_starred = self.cursor.take(Mark('*')).is_some();
        let name = self.cursor.advance();
        let (sorts, marks): (Vec<_>, Vec<_>) = self.argument_sorts()?.into_iter().unzip();
        let pred = self.symbols.predicate(&normal_name(&name), sorts.len(), name.clone())?;
        let vars = sorts.iter().enumerate().map(|(index, &sort)| Var { index, sort }).collect_vec();
        self.declare(Symbol::Pred(pred), sorts, Sort(0), &name)?;
        self.starred.extend(is_starred.then_some(pred));
        let span = self.cursor.since(start);
        match marks.iter().flatten().dedup().at_most_one() {
            Ok(None) => {}
            Ok(Some(&quantity)) => {
                let atom = Formula::Atom(pred, vars.iter().copied().map(Term::Var).collect());
                let (counted, free) = vars.iter().partition(|var| marks[var.index].is_some());
                let formula = Formula::Counting(quantity, counted, Box::new(atom));
                self.theory.statements.push(universal(free, formula, span));
            }
            Err(_) => return Err(span.error("a declaration has `!` or `?`, but not both")),
        }
        if self.cursor.peek() != End {
            let (if_true, if_false) = (self.number()?, self.number()?);
            self.theory.weights.retain(|(other, ..)| *other != pred);
            self.theory.weights.push((pred, if_true, if_false));
        }
        Ok(())
    }

    fn function(&mut self) -> Parsed<()> {
        let (result, name) = (self.cursor.advance(), self.cursor.advance());
        let (sorts, marks): (Vec<_>, Vec<_>) = self.argument_sorts()?.into_iter().unzip();
        if sorts.is_empty() || marks.iter().any(Option::is_some) {
            return Err(name.error("a function has one or more arguments, without `!` or `?`"));
        }
        let func = self.symbols.function(&normal_name(&name), sorts.len(), name.clone())?;
        let result = self.sort(&result)?;
        self.declare(Symbol::Func(func), sorts, result, &name)
    }

    fn hard_rule(&mut self) -> Parsed<()> {
        let rule = self.rule(true)?;
        if self.cursor.peek() == End {
            let error =
                rule.span.error("a rule with no weight, which is to be learnt, is not supported");
            return Err(error.help("put a weight before it, or a full stop after it"));
        }
        self.cursor.expect(Mark('.'), "`.`")?;
        self.theory.statements.push(rule.hard());
        Ok(())
    }

    fn soft_rule(&mut self) -> Parsed<()> {
        let start = self.cursor.position;
        let weight = self.weight()?;
        let written = self.cursor.since(start);
        let is_kept_whole = self.cursor.take(Mark('[')).is_some();
        let Rule { formula, restriction, free, .. } = self.rule(true)?;
        if is_kept_whole {
            self.cursor.expect(Mark(']'), "`]`")?;
        }
        if let Some(stop) = self.cursor.take(Mark('.')) {
            return Err(stop.error("a rule has a weight or a full stop, but not both"));
        }
        let span = self.cursor.since(start);
        let divided = if is_kept_whole { Ok(Vec::new()) } else { parts(&formula) };
        let is_divisible = !divided.as_ref().is_ok_and(|parts| parts.len() < 2);
        self.has_divisible_rule |= is_divisible;
        let features = if is_divisible && self.options.divide_weights {
            let refusal =
                |what| span.error(format!("dividing the weight of {what} is not supported"));
            if restriction.is_some() {
                return Err(refusal("a rule with restrictions after a comma"));
            }
            let with_variables = |part: Formula| (part.free_vars().into_iter().collect(), part);
            divided.map_err(refusal)?.into_iter().map(with_variables).collect()
        } else {
            vec![(free, Formula::all(restriction.into_iter().chain([formula])))]
        };
        let factor = self.factor(weight, features.len(), &written)?;
        for (free, feature) in features {
            let Reader { symbols, theory, .. } = self;
            let soft = soften(feature, &free, factor.clone(), span.clone(), symbols, theory)?;
            theory.statements.push(universal(free, soft, span.clone()));
        }
        Ok(())
    }

    /// The factor of each of so many parts that share a weight.
    fn factor(&mut self, weight: Weight, parts: usize, written: &Span) -> Parsed<RBig> {
        let weight = match weight {
            Weight::Plain(weight) => weight,
            Weight::Logarithm(factor) if parts == 1 || factor.is_zero() => return Ok(factor),
            Weight::Logarithm(factor) => {
                let factor: FBig = factor.to_float(WEIGHT_BITS).value();
                factor.ln().try_into().expect("the logarithm of a positive number is finite")
            }
        };
        self.is_rounded = true;
        exponential(&(weight / RBig::from(parts)), written)
    }

    fn is_logarithm(&self) -> bool {
        matches!(self.cursor.text(0), "log" | "logx") && self.cursor.ahead(2) == Number
    }

    /// A number, or pracmln's `log(a)`, `log(a/b)` or `logx(a)`, with any sign.
    fn weight(&mut self) -> Parsed<Weight> {
        if self.cursor.peek() == Number || self.cursor.ahead(1) == Number {
            return self.number().map(Weight::Plain);
        }
        let (start, is_negated) = (self.cursor.position, self.minus());
        if !self.is_logarithm() {
            return Err(self.cursor.expected("a weight"));
        }
        let is_extended = self.cursor.advance().text() == "logx";
        self.cursor.expect(Mark('('), "`(`")?;
        let above = self.number()?;
        let below = self.cursor.take(Mark('/')).map_or(Ok(RBig::ONE), |_| self.number())?;
        self.cursor.expect(Mark(')'), "`)`")?;
        if above.is_zero() && is_extended && !below.is_zero() {
            return Ok(Weight::Plain(if is_negated { -LOGX_OF_ZERO } else { LOGX_OF_ZERO }.into()));
        } else if above < RBig::ZERO || below <= RBig::ZERO || above.is_zero() && is_negated {
            return Err(self.cursor.since(start).error("this logarithm has no value"));
        }
        Ok(Weight::Logarithm(if is_negated { (above / below).inv() } else { above / below }))
    }

    /// Takes a sign if there is one, and says whether it is a minus.
    fn minus(&mut self) -> bool {
        self.cursor.take(Mark('+')).is_none() && self.cursor.take(Mark('-')).is_some()
    }

    pub fn number(&mut self) -> Parsed<RBig> {
        let minus = self.minus();
        let value = number_at(&self.cursor.expect(Kind::Number, "a number")?)?;
        Ok(if minus { -value } else { value })
    }
}
