//! Seeded random knowledge bases, as text, over the whole language.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_language::Theory;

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
}

impl Profile {
    /// A random vocabulary with at most 2^`bits` worlds of size `n`.
    pub fn random(seed: u64, n: usize, bits: f64) -> Profile {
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
        };
        let mut left = bits - n as f64;
        for _ in 0..random.random_range(2..8) {
            let is_predicate = random.random_bool(0.55);
            let arities: &[usize] =
                if is_predicate { &[0, 1, 1, 2, 2, 2, 3] } else { &[0, 0, 1, 1, 2] };
            let arity = *arities.choose(&mut random).unwrap();
            let each = if is_predicate { 1.0 } else { (n as f64).log2() };
            let cost = each * n.pow(arity as u32) as f64;
            match (is_predicate, arity) {
                _ if cost > left => continue,
                (true, _) => profile.predicates.push(arity),
                (false, 0) => profile.constants += 1,
                (false, _) => profile.functions.push(arity),
            }
            left -= cost;
        }
        profile
    }

    /// The text of a knowledge base. It has predicates `P0`…, functions `f0`… and constants `C0`….
    pub fn text(&self, seed: u64) -> String {
        let mut writer =
            Writer { profile: self, random: ChaCha8Rng::seed_from_u64(!seed), scope: 0 };
        let statements = writer.random.random_range(1..=self.statements);
        let queries = writer.random.random_range(0..=self.queries);
        let mut lines = (0..statements).map(|_| writer.statement()).collect_vec();
        if self.constants >= 2 && writer.random.random_bool(0.25) {
            let names = 0..writer.random.random_range(2..=self.constants);
            lines.push(format!("distinct {}", names.map(|i| format!("C{i}")).join(", ")));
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

struct Writer<'a> {
    profile: &'a Profile,
    random: ChaCha8Rng,
    /// The variables `x0`… that are bound here.
    scope: usize,
}

impl Writer<'_> {
    fn below(&mut self, limit: usize) -> usize {
        self.random.random_range(0..limit)
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices.choose(&mut self.random).unwrap()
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
        let outer = self.scope;
        self.scope += 1 + self.below(self.profile.variables - outer);
        let text = body(self, (outer..self.scope).map(|i| format!("x{i}")).join(", "));
        self.scope = outer;
        text
    }

    fn term(&mut self, depth: usize) -> String {
        let Profile { functions, constants, .. } = self.profile;
        if depth > 0 && !functions.is_empty() && self.random.random_bool(0.35) {
            let function = self.below(functions.len());
            let arguments = (0..functions[function]).map(|_| self.term(depth - 1)).join(", ");
            format!("f{function}({arguments})")
        } else if self.scope == 0 || *constants > 0 && self.random.random_bool(0.2) {
            format!("C{}", self.below(*constants))
        } else {
            format!("x{}", self.below(self.scope))
        }
    }

    fn literal(&mut self) -> String {
        let predicates = &self.profile.predicates;
        if self.scope + self.profile.constants == 0 {
            return self.quantified(0);
        }
        if predicates.is_empty() || self.random.random_bool(0.2) {
            return format!("{} {} {}", self.term(2), self.pick(&["=", "!="]), self.term(2));
        }
        let (sign, predicate) = (self.pick(&["", "not "]), self.below(predicates.len()));
        match (0..predicates[predicate]).map(|_| self.term(2)).join(", ") {
            arguments if arguments.is_empty() => format!("{sign}P{predicate}"),
            arguments => format!("{sign}P{predicate}({arguments})"),
        }
    }

    fn formula(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.literal() };
        let may_bind = self.scope < self.profile.variables;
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

    /// A default is over its free variables, so it must have one, and must not also bind it.
    fn default(&mut self, depth: usize) -> String {
        self.bind(|this, _| {
            let (class, property) = (this.formula(depth), this.formula(depth));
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
