//! Seeded random knowledge bases, as text, over the whole language.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_language::{Const, Elements, Func, Pred, Symbol, Theory};

/// The seeds of a property test: `usual` of them, times `WORLDS_TEST_SCALE` if that is set.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let scale = std::env::var("WORLDS_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap());
    0..usual * scale
}

/// What a random knowledge base may contain.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The arity of each predicate.
    pub predicates: Vec<usize>,
    /// The arity of each function.
    pub functions: Vec<usize>,
    /// The number of constants.
    pub constants: usize,
    /// The most variables in scope at once: at least 1.
    pub variables: usize,
    /// How deep connectives and quantifiers nest.
    pub depth: usize,
    /// The most statements.
    pub statements: usize,
    /// The most queries.
    pub queries: usize,
    /// Whether proportions, comparisons and defaults occur.
    pub statistics: bool,
    /// The sorts `S0`…, if there are to be any.
    pub sorts: Vec<Elements>,
    /// The seed from which the sorts of each signature follow.
    pub signatures: u64,
}

impl Profile {
    /// A random vocabulary with at most 2^`bits` worlds of size `n`.
    pub fn random(seed: u64, n: usize, bits: f64) -> Profile {
        Profile::over(Vec::new(), seed, n, bits)
    }

    /// [`Profile::random`], over two or three sorts. The first is usually open, and each finite one
    /// is numbered or listed, with one to three elements.
    pub fn random_sorted(seed: u64, n: usize, bits: f64) -> Profile {
        let mut random = ChaCha8Rng::seed_from_u64(seed.rotate_left(32));
        let sorts = (0..random.random_range(2..=3)).map(|sort| {
            let size = *[1, 2, 2, 3].choose(&mut random).unwrap();
            match (random.random_bool(if sort == 0 { 0.85 } else { 0.25 }), random.random()) {
                (true, _) => Elements::Open,
                (false, true) => Elements::Numbered(size),
                (false, false) => {
                    Elements::Listed((0..size).map(|i| format!("M{sort}_{i}")).collect())
                }
            }
        });
        Profile::over(sorts.collect(), seed, n, bits)
    }

    fn over(sorts: Vec<Elements>, seed: u64, n: usize, bits: f64) -> Profile {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut profile = Profile {
            predicates: vec![1],
            functions: Vec::new(),
            constants: 0,
            variables: 3,
            depth: random.random_range(1..=3),
            statements: 3,
            queries: 2,
            statistics: random.random_bool(0.7),
            sorts,
            signatures: seed,
        };
        let mut left = bits - profile.bits(Symbol::Pred(Pred(0)), 1, n);
        for _ in 0..random.random_range(2..8) {
            let is_predicate = random.random_bool(0.55);
            let arities: &[usize] =
                if is_predicate { &[0, 1, 1, 2, 2, 2, 3] } else { &[0, 0, 1, 1, 2] };
            let arity = *arities.choose(&mut random).unwrap();
            let symbol = match (is_predicate, arity) {
                (true, _) => Symbol::Pred(Pred(profile.predicates.len())),
                (false, 0) => Symbol::Const(Const(profile.constants)),
                (false, _) => Symbol::Func(Func(profile.functions.len())),
            };
            let cost = profile.bits(symbol, arity, n);
            match symbol {
                _ if cost > left => continue,
                Symbol::Pred(_) => profile.predicates.push(arity),
                Symbol::Const(_) => profile.constants += 1,
                Symbol::Func(_) => profile.functions.push(arity),
            }
            left -= cost;
        }
        profile
    }

    /// The sort of the value of a symbol at place 0, and those of its arguments from place 1.
    fn sort(&self, symbol: Symbol, place: usize) -> usize {
        match self.sorts.len() {
            0 => 0,
            sorts => {
                (BuildHasherDefault::<DefaultHasher>::new().hash_one((
                    self.signatures,
                    symbol,
                    place,
                )) % sorts as u64) as usize
            }
        }
    }

    /// The binary logarithm of the number of interpretations of a symbol.
    fn bits(&self, symbol: Symbol, arity: usize, n: usize) -> f64 {
        let size = |place| match self.sorts.get(self.sort(symbol, place)) {
            Some(Elements::Numbered(size)) => *size,
            Some(Elements::Listed(members)) => members.len(),
            _ => n,
        };
        let values = if let Symbol::Pred(_) = symbol { 2 } else { size(0) };
        (values as f64).log2() * (1..=arity).map(size).product::<usize>() as f64
    }

    /// The `sort` and `declare` lines, if there are sorts.
    fn declarations(&self) -> Vec<String> {
        let sorts = self.sorts.iter().enumerate().map(|(i, elements)| match elements {
            Elements::Open => format!("sort S{i}"),
            Elements::Numbered(size) => format!("sort S{i} = {size}"),
            Elements::Listed(members) => format!("sort S{i} = {{{}}}", members.join(", ")),
        });
        let predicates =
            self.predicates.iter().enumerate().map(|(i, &arity)| (Symbol::Pred(Pred(i)), arity));
        let functions =
            self.functions.iter().enumerate().map(|(i, &arity)| (Symbol::Func(Func(i)), arity));
        let constants = (0..self.constants).map(|i| (Symbol::Const(Const(i)), 0));
        let symbols =
            predicates.chain(functions).chain(constants).filter(|_| !self.sorts.is_empty());
        let signatures = symbols.map(|(symbol, arity)| {
            let sort = |place| format!("S{}", self.sort(symbol, place));
            let head = applied(symbol, (1..=arity).map(sort).collect());
            if let Symbol::Pred(_) = symbol {
                format!("declare {head}")
            } else {
                format!("declare {head}: {}", sort(0))
            }
        });
        sorts.chain(signatures).collect()
    }

    /// The constants of a sort, and its members if it is listed.
    fn names(&self, sort: usize) -> Vec<String> {
        let constants =
            (0..self.constants).filter(|&i| self.sort(Symbol::Const(Const(i)), 0) == sort);
        let mut names = constants.map(|i| format!("C{i}")).collect_vec();
        if let Some(Elements::Listed(members)) = self.sorts.get(sort) {
            names.extend_from_slice(members);
        }
        names
    }

    /// The text of a knowledge base. It has predicates `P0`…, functions `f0`… and constants `C0`….
    pub fn text(&self, seed: u64) -> String {
        let mut writer =
            Writer { profile: self, random: ChaCha8Rng::seed_from_u64(!seed), scope: Vec::new() };
        let statements = writer.random.random_range(1..=self.statements);
        let queries = writer.random.random_range(0..=self.queries);
        let mut lines = self.declarations();
        lines.extend((0..statements).map(|_| writer.statement()));
        let names = self.names(writer.sort());
        if names.len() >= 2 && writer.random.random_bool(0.25) {
            lines.push(format!(
                "distinct {}",
                names[..writer.random.random_range(2..=names.len())].join(", ")
            ));
        }
        lines.extend((0..queries).map(|_| format!("query {}", writer.statement())));
        lines.join("\n") + "\n"
    }

    /// [`Profile::text`], with the theory that it means.
    pub fn theory(&self, seed: u64) -> (String, Theory) {
        let text = self.text(seed);
        let theory = Theory::from_text(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        (text, theory)
    }
}

fn applied(symbol: Symbol, arguments: Vec<String>) -> String {
    let name = match symbol {
        Symbol::Pred(Pred(i)) => format!("P{i}"),
        Symbol::Func(Func(i)) => format!("f{i}"),
        Symbol::Const(Const(i)) => format!("C{i}"),
    };
    if arguments.is_empty() { name } else { format!("{name}({})", arguments.join(", ")) }
}

struct Writer<'a> {
    profile: &'a Profile,
    random: ChaCha8Rng,
    /// The sort of each of the variables `x0`… that are bound here.
    scope: Vec<usize>,
}

impl Writer<'_> {
    fn below(&mut self, limit: usize) -> usize {
        self.random.random_range(0..limit)
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices.choose(&mut self.random).unwrap()
    }

    fn sort(&mut self) -> usize {
        if self.profile.sorts.is_empty() { 0 } else { self.below(self.profile.sorts.len()) }
    }

    fn statement(&mut self) -> String {
        let Profile { depth, statistics, constants, .. } = *self.profile;
        match self.below(10) {
            0..2 if statistics => self.default(depth - 1),
            2..4 if statistics => self.comparison(depth - 1),
            4 if constants > 0 => self.literal(),
            5..8 => self.bind(|this, vars| {
                let literals = (0..2 + this.below(3)).map(|_| this.literal()).join(" or ");
                format!("forall {vars} ({literals})")
            }),
            _ => self.formula(depth),
        }
    }

    /// Runs `body` with some new variables in scope, and gives it their names.
    fn bind(&mut self, body: impl FnOnce(&mut Self, String) -> String) -> String {
        let outer = self.scope.len();
        let variables = (outer..=outer + self.below(self.profile.variables - outer)).map(|i| {
            let sort = self.sort();
            self.scope.push(sort);
            if self.profile.sorts.is_empty() { format!("x{i}") } else { format!("x{i} in S{sort}") }
        });
        let variables = variables.collect_vec().join(", ");
        let text = body(self, variables);
        self.scope.truncate(outer);
        text
    }

    /// A term of this sort, unless the attempt runs into a sort with no variable and no name.
    fn term(&mut self, sort: usize, depth: usize) -> Option<String> {
        let profile = self.profile;
        let functions = (0..profile.functions.len()).map(|i| Symbol::Func(Func(i)));
        let functions = functions.filter(|&f| profile.sort(f, 0) == sort).collect_vec();
        let variables = self.scope.iter().positions(|&own| own == sort).map(|i| format!("x{i}"));
        let (variables, names) = (variables.collect_vec(), profile.names(sort));
        let is_bare = variables.is_empty() && names.is_empty();
        if depth > 0 && !functions.is_empty() && (is_bare || self.random.random_bool(0.35)) {
            let function = functions[self.below(functions.len())];
            return self.application(function, profile.functions[function.index()], depth - 1);
        }
        let is_name = variables.is_empty() || !names.is_empty() && self.random.random_bool(0.2);
        let choices = if is_name { names } else { variables };
        (!is_bare).then(|| choices[self.below(choices.len())].clone())
    }

    fn application(&mut self, symbol: Symbol, arity: usize, depth: usize) -> Option<String> {
        let arguments = (1..=arity).map(|place| self.term(self.profile.sort(symbol, place), depth));
        Some(applied(symbol, arguments.collect::<Option<_>>()?))
    }

    fn literal(&mut self) -> String {
        if self.scope.len() + self.profile.constants == 0 {
            return self.quantified(0);
        }
        std::iter::repeat_with(|| self.try_literal()).flatten().next().unwrap()
    }

    fn try_literal(&mut self) -> Option<String> {
        let predicates = &self.profile.predicates;
        if predicates.is_empty() || self.random.random_bool(0.2) {
            let sort = self.sort();
            return Some(format!(
                "{} {} {}",
                self.term(sort, 2)?,
                self.pick(&["=", "!="]),
                self.term(sort, 2)?
            ));
        }
        let (sign, predicate) = (self.pick(&["", "not "]), self.below(predicates.len()));
        Some(format!(
            "{sign}{}",
            self.application(Symbol::Pred(Pred(predicate)), predicates[predicate], 2)?
        ))
    }

    fn formula(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.literal() };
        let may_bind = self.scope.len() < self.profile.variables;
        match self.below(40) {
            0 => self.pick(&["true", "false"]).to_owned(),
            1..16 if may_bind => self.quantified(depth),
            16..22 if may_bind && self.profile.statistics => self.comparison(depth),
            22..25 => format!("not ({})", self.formula(depth)),
            _ => {
                let connective = self.pick(&["and", "or", "or", "->", "<->"]);
                format!("(({}) {connective} ({}))", self.formula(depth), self.formula(depth))
            }
        }
    }

    fn quantified(&mut self, depth: usize) -> String {
        let quantifier = match self.below(7) {
            0..2 => "forall".to_owned(),
            2..4 => "exists".to_owned(),
            4 => "exists!".to_owned(),
            _ => format!("exists{}{}", self.pick(&["=", "<=", ">="]), self.below(4)),
        };
        self.bind(|this, vars| format!("{quantifier} {vars} ({})", this.formula(depth)))
    }

    /// A default is over its free variables, so it must have one, and must not also bind it. With
    /// sorts it is spelt out as a proportion, which can give its variables theirs.
    fn default(&mut self, depth: usize) -> String {
        self.bind(|this, vars| {
            let (class, property) = (this.formula(depth), this.formula(depth));
            if !this.profile.sorts.is_empty() {
                return format!("||{property} | {class}||_{{{vars}}} ~= 1");
            }
            let anchor =
                if format!("{class}{property}").contains("x0") { "" } else { "x0 = x0 and " };
            format!("{anchor}({class}) ~>{} {property}", this.pick(&["", "", "_a", "_b"]))
        })
    }

    fn comparison(&mut self, depth: usize) -> String {
        let left = self.expression(depth, 2);
        let right = if self.below(4) == 0 { self.expression(depth, 1) } else { self.number() };
        match self.below(12) {
            0 => format!("0.2 <~ {left} <~ {right}"),
            1..5 => format!("{left} {} {right}", self.pick(&["=", "<=", ">=", "!=", "<", ">"])),
            _ => {
                let (relation, name) =
                    (self.pick(&["~=", "<~", ">~"]), self.pick(&["", "_a", "_b"]));
                format!("{left} {relation}{name} {right}")
            }
        }
    }

    fn expression(&mut self, depth: usize, operators: usize) -> String {
        match self.below(12) {
            0..2 if operators > 0 => {
                let (left, right) =
                    (self.expression(depth, operators - 1), self.expression(depth, 0));
                format!("({left} {} {right})", self.pick(&["+", "-", "*"]))
            }
            2 if operators > 0 => format!("-{} * {}", self.number(), self.expression(depth, 0)),
            _ => self.bind(|this, vars| match this.random.random_bool(0.6) {
                true => format!("||{} | {}||_{{{vars}}}", this.formula(depth), this.formula(depth)),
                false => format!("||{}||_{{{vars}}}", this.formula(depth)),
            }),
        }
    }

    fn number(&mut self) -> String {
        let long = "0.3333333333333333333333333337";
        self.pick(&["0", "1", "0.5", "1/2", "1/3", "2/3", "0.25", "80%", "4e-1", long]).to_owned()
    }
}

#[test]
fn every_generated_text_parses_and_the_whole_language_occurs() {
    let texts = (0..300).map(|seed| Profile::random(seed, 2, 16.0).theory(seed).0).join("");
    for spelling in
        ["~>_a", "exists!", "exists<=", "<->", "distinct", "f0(f0(", " * ", "<~", "query"]
    {
        assert!(texts.contains(spelling), "{spelling}");
    }
}

#[test]
fn sorted_texts_parse_and_stay_within_their_size() {
    let mut texts = String::new();
    for seed in 0..300 {
        let (text, theory) = Profile::random_sorted(seed, 2, 12.0).theory(seed);
        assert!(theory.vocabulary.is_sorted() && theory.vocabulary.bits(2) < 12.001, "{text}");
        texts += &text;
    }
    for spelling in ["sort S1 = 1\n", "sort S0 = {", "f0(S0): S1", "= M1_0", "distinct C0, M"] {
        assert!(texts.contains(spelling), "{spelling}");
    }
}
