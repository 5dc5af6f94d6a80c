//! Lists of values for the tolerances, and the grid of settings that they describe.

use std::str::FromStr;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::number::parse_rational;
use worlds_base::{Diagnostic, nearest_name};
use worlds_language::{Theory, Tolerances};

use crate::default_tolerance::default_tolerances;
use crate::tuning::MAX_SETTINGS;

/// Values for every tolerance, as in `0.1,0.05`, or for named ones, as in `a=0.1,0.05,b=1/4`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tau(Vec<(Option<String>, RBig)>);

impl FromStr for Tau {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Tau, Diagnostic> {
        let (mut values, mut name, mut previous) = (Vec::new(), None, "");
        for item in text.split(',') {
            let number = match item.split_once('=') {
                Some((label, number)) => {
                    name = Some(label.trim().to_owned());
                    number.trim()
                }
                None if previous == "0" && item.parse::<u64>().is_ok() => {
                    let message =
                        format!("a comma separates values: for a decimal, write 0.{item}");
                    return Err(Diagnostic::new(message));
                }
                None => item.trim(),
            };
            let value = parse_rational(number)?;
            if value < RBig::ZERO {
                let message = format!("a tolerance cannot be negative, and {number} is");
                return Err(Diagnostic::new(message));
            }
            values.push((name.clone(), value));
            previous = number;
        }
        Ok(Tau(values))
    }
}

impl Tau {
    /// Every combination of the values, in the order given. A tolerance that none of them sets is
    /// `None`, and a value by name overrides one for all.
    pub fn grid(all: &[Tau], theory: &Theory) -> Result<Vec<Vec<Option<RBig>>>, Diagnostic> {
        let mut axes = Vec::<(Option<usize>, Vec<&RBig>)>::new();
        for (name, value) in all.iter().flat_map(|tau| &tau.0) {
            let which = name.as_ref().map(|name| position(name, theory)).transpose()?;
            match axes.iter_mut().find(|(axis, _)| *axis == which) {
                Some((_, values)) => values.push(value),
                None => axes.push((which, vec![value])),
            }
        }
        if axes.iter().map(|(_, values)| values.len() as f64).product::<f64>() > MAX_SETTINGS as f64
        {
            return Err(Diagnostic::new(format!(
                "the grid is past the limit of {MAX_SETTINGS} settings"
            )));
        }
        axes.sort_by_key(|(which, _)| which.is_some());
        let setting = |choice: Vec<&&RBig>| {
            let mut setting = vec![None; theory.tolerances.len()];
            for ((which, _), &value) in axes.iter().zip(choice) {
                let targets = which.map_or(0..setting.len(), |i| i..i + 1);
                setting[targets].fill(Some(value.clone()));
            }
            setting
        };
        Ok(axes
            .iter()
            .map(|(_, values)| values)
            .multi_cartesian_product()
            .map(setting)
            .unique()
            .collect())
    }

    /// The [`Tau::grid`] for counting at size `n`. A tolerance left unset is 1/20, or less if it is
    /// compared with a number near 0 or 1.
    pub fn settings_at(
        all: &[Tau],
        theory: &Theory,
        n: usize,
    ) -> Result<Vec<Tolerances>, Diagnostic> {
        let defaults = default_tolerances(theory, n).0;
        let or_default = |(set, default): (Option<RBig>, &RBig)| set.unwrap_or(default.clone());
        let fill =
            |set: Vec<_>| Tolerances(set.into_iter().zip(&defaults).map(or_default).collect());
        Ok(Tau::grid(all, theory)?.into_iter().map(fill).collect())
    }
}

/// A setting in words: one value if all are equal, and otherwise each by name.
pub fn describe_setting(theory: &Theory, setting: &Tolerances) -> String {
    match setting.0.iter().all_equal_value() {
        Ok(tau) => tau.to_string(),
        Err(_) => theory
            .tolerances
            .iter()
            .zip(&setting.0)
            .map(|(name, tau)| format!("{name}={tau}"))
            .join(", "),
    }
}

fn position(name: &str, theory: &Theory) -> Result<usize, Diagnostic> {
    let names = || theory.tolerances.iter().map(String::as_str);
    names().position(|known| known == name).ok_or_else(|| {
        Diagnostic::new(format!("there is no tolerance named `{name}`")).help(
            match nearest_name(name, names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None if theory.tolerances.is_empty() => {
                    "the knowledge base has no tolerance".into()
                }
                None => format!("the tolerances include {}", names().take(10).join(", ")),
            },
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(flags: &[&str]) -> Result<Vec<String>, Diagnostic> {
        let theory = Theory::from_text("P(x) ~>_a Q(x)\nQ(x) ~> P(x)").unwrap();
        let all = flags.iter().map(|flag| flag.parse().unwrap()).collect_vec();
        Ok(Tau::settings_at(&all, &theory, 9)?.iter().map(|tau| tau.0.iter().join(" ")).collect())
    }

    #[test]
    fn lists_make_a_grid_and_names_override() {
        assert_eq!(settings(&[]).unwrap(), ["1/20 1/20"]);
        assert_eq!(settings(&["0.1", "1/10,25%"]).unwrap(), ["1/10 1/10", "1/4 1/4"]);
        assert_eq!(settings(&["a=0,0.5", "1/3"]).unwrap(), ["0 1/3", "1/2 1/3"]);
        assert_eq!(settings(&["@2:6=1,a=1/2"]).unwrap(), ["1/2 1"]);
    }

    #[test]
    fn mistakes_are_named() {
        assert!("0,05".parse::<Tau>().unwrap_err().message.contains("0.05"));
        assert!("a=-1".parse::<Tau>().unwrap_err().message.contains("negative"));
        assert!(settings(&["A=1"]).unwrap_err().help[0].contains("`a`"));
    }
}
