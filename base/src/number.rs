//! Exact numbers as people write them.

use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;

use crate::Diagnostic;
use crate::tuning::MAX_EXPONENT;

/// Reads `3`, `-0.8`, `.5`, `4/5`, `80%` or `1e-3` exactly.
pub fn parse_rational(text: &str) -> Result<RBig, Diagnostic> {
    if let Some(percentage) = text.strip_suffix('%') {
        return Ok(parse_fraction(percentage)? / RBig::from(100u8));
    }
    parse_fraction(text)
}

/// A number written exactly: as a decimal if a short one will do, and otherwise as a fraction.
pub fn short_form(number: &RBig) -> String {
    let decimal = number.to_f64().value().to_string();
    let exact = decimal.len() <= 12 && parse_decimal(&decimal).is_ok_and(|read| read == *number);
    if exact { decimal } else { number.to_string() }
}

fn parse_fraction(text: &str) -> Result<RBig, Diagnostic> {
    let Some((above, below)) = text.split_once('/') else { return parse_decimal(text) };
    let below = parse_decimal(below)?;
    if below.is_zero() {
        return Err(Diagnostic::new(format!("`{text}` divides by zero")));
    }
    Ok(parse_decimal(above)? / below)
}

fn parse_decimal(text: &str) -> Result<RBig, Diagnostic> {
    let not_a_number = || {
        Diagnostic::new(match text.contains(',') {
            true => format!("`{text}` has a comma: write decimals with a point, and no separators"),
            false => format!("`{text}` is not a number"),
        })
    };
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let unsigned = mantissa.strip_prefix(['+', '-', '−']).unwrap_or(mantissa);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = [whole, fraction].concat();
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(not_a_number());
    }
    let digits: IBig = digits.parse().map_err(|_| not_a_number())?;
    let digits = if mantissa.starts_with(['-', '−']) { -digits } else { digits };
    let exponent: i64 = exponent.parse().map_err(|_| not_a_number())?;
    if exponent.unsigned_abs() > MAX_EXPONENT as u64 {
        let message = format!("the exponent of `{text}` is past the limit of {MAX_EXPONENT}");
        return Err(Diagnostic::new(message));
    }
    let scale = exponent - fraction.len() as i64;
    let power = UBig::from(10u8).pow(scale.unsigned_abs() as usize);
    Ok(if scale >= 0 { RBig::from(digits * power) } else { RBig::from_parts(digits, power) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_exact() {
        for text in ["0.8", ".8", "4/5", "80%", "8e-1", "+0.08E+1", "0.4/0.5"] {
            assert_eq!(parse_rational(text).unwrap().to_string(), "4/5", "{text}");
        }
        assert_eq!(parse_rational("-1.5e3").unwrap().to_string(), "-1500");
    }

    #[test]
    fn mistakes_are_named() {
        for (text, cause) in [
            ("0,8", "comma"),
            ("1/0", "zero"),
            ("1e99999999", "limit"),
            ("", "not a number"),
            ("1_0", "not a number"),
            ("--1", "not a number"),
        ] {
            assert!(parse_rational(text).unwrap_err().message.contains(cause), "{text}");
        }
    }
}
