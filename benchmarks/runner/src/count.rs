//! Counts as text. They may have millions of digits, so they become numbers only when they must.

use dashu::rational::RBig;
use worlds_base::number::parse_rational;

/// How far the decimal logarithms of two counts may differ, if either is in floating point.
const LOG10_TOLERANCE: f64 = 1e-6;
/// The significant digits that C and C++ print by default, as ADDMC and d4 do. Trailing zeros are
/// dropped, so `0.5` stands for `0.500000`.
pub(crate) const DEFAULT_DIGITS: usize = 6;

/// Whether `text` is an integer or a fraction, as opposed to floating point.
pub(crate) fn is_exact(text: &str) -> bool {
    !text.contains(['.', 'e', 'E'])
}

/// The sign and the decimal logarithm of a number. It is `None` if `text` is not a number.
pub(crate) fn magnitude(text: &str) -> Option<(bool, f64)> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (above, below) = unsigned.split_once('/').unwrap_or((unsigned, "1"));
    let log10 = log10(above)? - log10(below).filter(|below| below.is_finite())?;
    Some((text.starts_with('-') && log10.is_finite(), log10))
}

fn log10(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = || whole.chars().chain(fraction.chars());
    if digits().next().is_none() || !digits().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    let zeros = digits().take_while(|&digit| digit == '0').count();
    let leading: String = "0.0".chars().chain(digits().skip(zeros).take(17)).collect();
    let scale = exponent.parse::<i64>().ok()? as f64 + whole.len() as f64 - zeros as f64 + 1.0;
    Some(leading.parse::<f64>().ok()?.log10() + scale)
}

/// How far rounding to [`DEFAULT_DIGITS`] can have moved the decimal logarithm of a count.
fn rounding(text: &str, log10: f64) -> f64 {
    let digits = text.split(['e', 'E']).next().unwrap_or("").trim_matches(['-', '0', '.']);
    if is_exact(text) || digits.len() - usize::from(digits.contains('.')) > DEFAULT_DIGITS {
        return 0.0;
    }
    let leading = 10f64.powf((log10 + 1e-9).rem_euclid(1.0));
    -(1.0 - 5.01 * 0.1f64.powi(DEFAULT_DIGITS as i32) / leading).log10()
}

/// Whether two counts are the same number, to the precision of the less precise.
pub(crate) fn agree(a: &str, b: &str) -> bool {
    let (Some(x), Some(y)) = (magnitude(a), magnitude(b)) else { return false };
    let tolerance = LOG10_TOLERANCE.max(rounding(a, x.1) + rounding(b, y.1));
    let close = x == y || x.0 == y.0 && (x.1 - y.1).abs() <= tolerance;
    a == b
        || close
            && (!is_exact(a) || !is_exact(b) || parse_rational(a).ok() == parse_rational(b).ok())
}

pub(crate) fn is_zero(text: &str) -> bool {
    magnitude(text).is_some_and(|(_, log10)| log10 == f64::NEG_INFINITY)
}

/// The exact sum, if every term is exact.
pub(crate) fn sum<'a>(counts: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let exact = |count: &str| is_exact(count).then(|| parse_rational(count).ok())?;
    let total = counts.into_iter().try_fold(RBig::ZERO, |sum, count| Some(sum + exact(count)?));
    Some(total?.to_string())
}

/// The count itself if it fits in a table, and otherwise its first digits.
pub(crate) fn abridged(count: &str) -> String {
    match magnitude(count) {
        Some((negative, log10)) if count.len() > 24 && log10.is_finite() => {
            let sign = if negative { "-" } else { "" };
            format!("≈ {sign}{:.5}e{}", 10f64.powf(log10 - log10.floor()), log10.floor())
        }
        _ => count.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_counts_agree_only_when_equal() {
        let big = "7".repeat(60);
        assert!(!agree(&format!("{big}1"), &format!("{big}2")));
        assert!(agree("2/4", "1/2") && agree("007", "7") && agree("0", "-0.0"));
        assert!(agree("1/3", "0.33333333") && agree("1.5e+40000", "15e39999"));
        assert!(!agree("1/3", "0.3333") && !agree("-1.0", "1") && !agree("0", "1e-400"));
    }

    #[test]
    fn six_digits_agree_if_they_are_rounded_correctly() {
        for exact in (0..2000u64).map(|k| 1_000_000_000 + k * k * 2249) {
            let rounded = |count: u64| format!("{:.5e}", count as f64);
            assert!(agree(&rounded(exact), &exact.to_string()), "{exact}");
            assert!(!agree(&rounded(exact + 40_000), &exact.to_string()), "{exact}");
        }
        assert!(agree("1e+06", "1000004") && agree("0.100001", "200001/2000000"));
        assert!(!agree("1e+06", "1000006") && !agree("1.0000001e6", "1000004"));
    }

    #[test]
    fn only_numbers_have_a_magnitude() {
        for text in ["", ".", "nan", "inf", "1/0", "1,5", "0x10", "1e", "--1", "12abc"] {
            assert_eq!(magnitude(text), None, "{text}");
        }
        assert_eq!(abridged(&format!("25{}", "0".repeat(40))), "≈ 2.50000e41");
    }

    #[test]
    fn sums_are_exact_or_absent() {
        assert_eq!(sum(["1/6", "1/3", "2"]).unwrap(), "5/2");
        assert_eq!(sum(["1", "0.5"]), None);
    }
}
