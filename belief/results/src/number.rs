//! A number of any size, which JSON holds as a string.

use std::fmt;

use dashu::rational::RBig;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use worlds_base::Wide;
use worlds_base::number::short_form;

/// A count, a weight or a tolerance. It displays as `107048`, `7/27` or `1.382561975000e1`.
#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    /// An integer or a fraction.
    Exact(RBig),
    /// A number with at least nine good digits. Only the soft rules of a Markov logic network lead
    /// to one, because their weights are not rational.
    Rounded(Wide),
}

impl Number {
    /// The value, unless it was rounded.
    pub fn exact(&self) -> Option<&RBig> {
        match self {
            Number::Exact(value) => Some(value),
            Number::Rounded(_) => None,
        }
    }

    /// The value in floating point, with an exponent that does not overflow.
    pub fn rounded(&self) -> Wide {
        match self {
            Number::Exact(value) => value.into(),
            Number::Rounded(value) => *value,
        }
    }

    /// The value as a person would write it: a decimal if a short one is exact, and else a fraction.
    pub fn short(&self) -> String {
        self.exact().map_or_else(|| self.to_string(), short_form)
    }

    fn parse(text: &str) -> Option<Number> {
        let Some((digits, exponent)) = text.split_once('e') else {
            let is_over_zero =
                text.split_once('/').is_some_and(|(_, below)| below.parse() == Ok(0));
            return if is_over_zero { None } else { text.parse().ok().map(Number::Exact) };
        };
        let digits = Wide::from(digits.parse().ok().filter(|digits: &f64| digits.is_finite())?);
        let exponent: i64 = exponent.parse().ok()?;
        let scale = Wide::from(10.0).pow(exponent.unsigned_abs());
        Some(Number::Rounded(if exponent < 0 { digits / scale } else { digits * scale }))
    }
}

impl Default for Number {
    fn default() -> Self {
        Number::Exact(RBig::ZERO)
    }
}

impl<T: Into<RBig>> From<T> for Number {
    fn from(value: T) -> Self {
        Number::Exact(value.into())
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Number::Exact(value) => write!(f, "{value}"),
            Number::Rounded(value) => write!(f, "{value:.12e}"),
        }
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Number::parse(&text).ok_or_else(|| de::Error::custom(format!("`{text}` is not a number")))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn every_form_reads_back_and_nothing_else_does() {
        for text in ["0", "107048", "-7/27", "1.382561975000e1", "2.500000000000e-400"] {
            assert_eq!(json!(from_value::<Number>(json!(text)).unwrap()), text);
        }
        for text in ["", "1/0", "nane1", "1e", "many"] {
            assert!(from_value::<Number>(json!(text)).is_err(), "{text}");
        }
    }
}
