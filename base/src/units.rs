//! Times, amounts of memory and domain sizes, as people write them in flags and in files. Each
//! error is a phrase that names the cause.

use std::time::Duration;

use bytesize::ByteSize;

use crate::tuning::MAX_SIZES;

/// Reads `30s`, `1.5h` or `2min 30s`. A bare number is in seconds.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    let unit = if text.parse::<f64>().is_ok() { "s" } else { "" };
    humantime::parse_duration(&format!("{text}{unit}"))
        .map_err(|_| format!("`{text}` is not a time, such as 30s, 1.5min or 2h"))
}

/// Reads `4GiB` or `500 MB`.
pub fn parse_memory(text: &str) -> Result<ByteSize, String> {
    if text.parse::<f64>().is_ok() {
        return Err(format!("give a unit, such as {text}MiB or {text}GiB"));
    }
    text.parse().map_err(|_| format!("`{text}` is not an amount of memory, such as 4GiB"))
}

/// Reads `8`, `2..8` or `10,20,50..60`, where ranges include both ends. The sizes come out in
/// increasing order, each once.
pub fn parse_sizes(text: &str) -> Result<Vec<usize>, String> {
    let size = |text: &str| match text.trim().parse::<u32>() {
        Ok(0) => Err("a domain has at least one element".to_owned()),
        Ok(n) => Ok(n as usize),
        Err(_) => Err(format!("`{text}` is not a domain size: write 8, 2..8 or 10,20,50")),
    };
    let mut sizes = Vec::new();
    for part in text.split(',') {
        let (from, to) = part.split_once("..").unwrap_or((part, part));
        let (from, to) = (size(from)?, size(to.strip_prefix('=').unwrap_or(to))?);
        if from > to {
            return Err(format!("the range `{}` is empty: write {to}..{from}", part.trim()));
        }
        if sizes.len() + (to - from) >= MAX_SIZES {
            return Err(format!("that is more than the limit of {MAX_SIZES} sizes"));
        }
        sizes.extend(from..=to);
    }
    sizes.sort_unstable();
    sizes.dedup();
    Ok(sizes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_sorted_and_mistakes_are_named() {
        assert_eq!(parse_sizes("10, 2..4,3").unwrap(), [2, 3, 4, 10]);
        for (text, cause) in
            [("0..3", "at least one"), ("5..2", "2..5"), ("2-5", "2..8"), ("1..999999", "limit")]
        {
            assert!(parse_sizes(text).unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn a_time_may_omit_its_unit_but_memory_may_not() {
        assert_eq!(parse_time("1.5"), Ok(Duration::from_millis(1500)));
        assert_eq!(parse_memory("2GiB"), Ok(ByteSize::gib(2)));
        assert!(parse_memory("2").unwrap_err().contains("2GiB"));
    }
}
