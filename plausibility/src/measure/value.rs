//! Exact plausibility values, and the four ways in which two can compare.

use std::fmt;

use dashu::rational::RBig;
use itertools::Itertools;
use serde::Serialize;
use worlds_base::number::short_form;

/// How one plausibility stands to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Comparison {
    /// Strictly below.
    Less,
    /// Each is at most the other.
    Equal,
    /// Strictly above.
    Greater,
    /// Neither is at most the other.
    Incomparable,
}

impl Comparison {
    /// How `a` stands to `b` in a preorder.
    pub fn by<T: Copy>(at_most: impl Fn(T, T) -> bool, a: T, b: T) -> Comparison {
        match (at_most(a, b), at_most(b, a)) {
            (true, false) => Comparison::Less,
            (true, true) => Comparison::Equal,
            (false, true) => Comparison::Greater,
            (false, false) => Comparison::Incomparable,
        }
    }
}

/// A degree of surprise. The derived order is that of the numbers, with `Infinite` last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// 0 is no surprise at all.
    Finite(u64),
    /// Impossible.
    Infinite,
}

/// The value of an event, for the measures that have more than an order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// Numbers from 0 to 1, compared one by one. Most measures have just one.
    Numbers(Vec<RBig>),
    /// A smaller rank is more plausible.
    Rank(Rank),
}

impl Value {
    /// Whether this is at most as plausible as `other`, a value of the same measure.
    pub fn at_most(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Numbers(a), Value::Numbers(b)) => a.iter().zip(b).all(|(a, b)| a <= b),
            (Value::Rank(a), Value::Rank(b)) => a >= b,
            _ => false,
        }
    }
}

impl From<RBig> for Value {
    fn from(number: RBig) -> Value {
        Value::Numbers(vec![number])
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Numbers(numbers) if numbers.len() == 1 => f.write_str(&short_form(&numbers[0])),
            Value::Numbers(numbers) => write!(f, "({})", numbers.iter().map(short_form).join(", ")),
            Value::Rank(Rank::Finite(rank)) => write!(f, "{rank}"),
            Value::Rank(Rank::Infinite) => f.write_str("inf"),
        }
    }
}
