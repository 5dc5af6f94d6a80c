//! Seeded unary knowledge bases that are dense in what makes maximum entropy hard: coinciding
//! numbers, finite classes, negated and exact comparisons, and defaults in conflict.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub struct Writer {
    random: ChaCha8Rng,
    predicates: usize,
}

impl Writer {
    pub fn new(seed: u64, predicates: usize) -> Self {
        Writer { random: ChaCha8Rng::seed_from_u64(seed), predicates }
    }

    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options.choose(&mut self.random).unwrap()
    }

    fn literal(&mut self, of: &str) -> String {
        let sign = self.pick(&["", "", "not "]);
        format!("{sign}P{}({of})", self.random.random_range(0..self.predicates))
    }

    fn class(&mut self, of: &str) -> String {
        match self.pick(&["", "", "", "and", "and", "or"]) {
            "" => self.literal(of),
            connective => format!("({} {connective} {})", self.literal(of), self.literal(of)),
        }
    }

    fn proportion(&mut self) -> String {
        match self.random.random_range(0..20) {
            0 => format!("||{} | x != A||_x", self.class("x")),
            1 => format!("||{} | {}||_{{x,y}}", self.class("x"), self.class("y")),
            2 => format!("||{} <-> {}||_x", self.class("x"), self.literal("A")),
            3..10 => format!("||{}||_x", self.class("x")),
            _ => format!("||{} | {}||_x", self.class("x"), self.class("x")),
        }
    }

    fn number(&mut self) -> &'static str {
        self.pick(&["0", "1", "1/2", "1/2", "1/4", "3/4", "1/5", "4/5", "1/3", "2/3"])
    }

    fn comparison(&mut self) -> String {
        let relation = self
            .pick(&["~=", "~=", "~=", "~=_1", "<~", ">~", "<~_1", "<=", ">=", "<", ">", "=", "!="]);
        let right = match self.random.random_range(0..12) {
            0 => self.proportion(),
            1 => format!("{} * {}", self.number(), self.proportion()),
            _ => self.number().to_owned(),
        };
        format!("{} {relation} {right}", self.proportion())
    }

    fn default(&mut self) -> String {
        let arrow = self.pick(&["~>", "~>", "~>", "~>_1", "~>_2"]);
        loop {
            let (class, literal) = (self.class("x"), self.literal("x"));
            if !class.contains(literal.trim_start_matches("not ")) || self.random.random_bool(0.1) {
                return format!("{class} {arrow} {literal}");
            }
        }
    }

    fn fact(&mut self) -> String {
        let name = self.pick(&["A", "A", "B"]);
        match self.random.random_range(0..10) {
            0 => self.pick(&["A = B", "A != B", "Rain", "(A = B or B = C)"]).to_owned(),
            1 => format!("({} or {})", self.class("A"), self.class("B")),
            _ => self.class(name),
        }
    }

    fn quantified(&mut self) -> String {
        let quantifier = self.pick(&["exists", "exists!", "exists=2", "exists<=3", "exists>=2"]);
        match self.random.random_range(0..8) {
            0 | 1 => format!("forall x ({} -> {})", self.class("x"), self.class("x")),
            2 => format!("forall x ({} -> x = A or x = B)", self.class("x")),
            3 => {
                let (outer, inner) = (self.class("x"), self.class("y"));
                format!("forall x ({outer} -> {quantifier} y (x != y and {inner}))")
            }
            _ => format!("{quantifier} x {}", self.class("x")),
        }
    }

    fn sentence(&mut self) -> String {
        match self.random.random_range(0..13) {
            0..4 => self.comparison(),
            4..7 => self.quantified(),
            7..10 => self.fact(),
            10 => format!("not ({})", self.sentence()),
            _ => {
                let connective = self.pick(&["or", "or", "->", "<->"]);
                format!("({}) {connective} ({})", self.sentence(), self.sentence())
            }
        }
    }

    fn statement(&mut self) -> String {
        if self.random.random_bool(0.15) { self.default() } else { self.sentence() }
    }

    /// Anything the method accepts.
    pub fn mixed(&mut self) -> String {
        let statements = (0..self.random.random_range(1..=4)).map(|_| self.statement()).join("\n");
        format!("{statements}\nquery {}\nquery {}\n", self.fact(), self.statement())
    }

    /// Defaults and a few statistics, with evidence that is often exceptional.
    pub fn defaults(&mut self) -> String {
        let mut lines = (0..self.random.random_range(2..=6)).map(|_| self.default()).collect_vec();
        if lines.iter().any(|line| line.contains("_1"))
            && lines.iter().any(|line| line.contains("_2"))
        {
            lines.extend(self.random.random_bool(0.5).then(|| "tolerance 1 << 2".to_owned()));
        }
        for _ in 0..self.random.random_range(0..=2) {
            lines.push(match self.random.random_range(0..5) {
                0 => format!("forall x ({} -> {})", self.literal("x"), self.class("x")),
                1 => format!("exists! x ({} and {})", self.literal("x"), self.literal("x")),
                _ => format!(
                    "||{} | {}||_x ~= {}",
                    self.literal("x"),
                    self.class("x"),
                    self.number()
                ),
            });
        }
        // Evidence that breaks a default, or that puts the constant under one.
        for default in [lines[0].clone(), lines[1].clone()] {
            let (class, rest) = default.split_once(" ~>").unwrap();
            let broken = format!("{class} and not {}", rest.split_once(' ').unwrap().1);
            lines.push([class, &broken][self.random.random_range(0..2)].replace("(x)", "(A)"));
        }
        lines.extend(self.random.random_bool(0.3).then(|| self.fact()));
        lines.extend([self.literal("A"), self.fact()].map(|query| format!("query {query}")));
        lines.join("\n") + "\n"
    }
}
