//! Reading the count out of what a counter printed. Output that leaves any doubt gives no count.

use serde::{Deserialize, Serialize};
use worlds_results::{Beliefs, Count, Failure, FailureKind};

use crate::count::{DEFAULT_DIGITS, agree, is_exact, magnitude};
use crate::record::{Belief, Instance, Task};

/// The line on which any counter may give its own time.
const SECONDS: &str = "c o seconds ";

/// How to read a counter's output.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reading {
    /// The command gives no count, and succeeds by exiting with 0.
    pub silent: bool,
    /// The text before the count, for a tool with a style of its own.
    pub count_after: Option<String>,
}

/// What a job found.
#[derive(Debug, Default)]
pub(crate) struct Answer {
    pub count: Option<String>,
    pub beliefs: Vec<Belief>,
    pub engine: Option<String>,
}

/// The JSON that an external counter may print.
#[derive(Deserialize)]
struct Document {
    count: Option<String>,
}

impl Reading {
    /// The error is a phrase that names the cause.
    pub fn answer(&self, out: &str) -> Result<Answer, String> {
        if self.silent {
            return Ok(Answer::default());
        }
        if out.lines().any(is_approximate) {
            return Err("its count is approximate".to_owned());
        }
        let count = match (&self.count_after, serde_json::from_str::<Document>(out)) {
            (Some(marker), _) => {
                let after = out.lines().filter_map(|line| Some(line.split_once(marker)?.1));
                agreed(after.map(|rest| rest.split_whitespace().next().unwrap_or("").to_owned()))
            }
            (None, Ok(document)) => agreed(document.count),
            (None, Err(_)) => count_in_lines(out),
        };
        Ok(Answer { count: Some(count?), ..Answer::default() })
    }
}

/// The time that the tool says it took.
pub(crate) fn own_seconds(out: &str) -> Option<f64> {
    let seconds = out.lines().rev().find_map(|line| line.strip_prefix(SECONDS))?;
    seconds.trim().parse().ok().filter(|seconds: &f64| (0.0..f64::INFINITY).contains(seconds))
}

/// Whether the tool says that it stopped without an answer.
pub(crate) fn gave_up(out: &str) -> bool {
    out.lines().any(|line| line.split_whitespace().eq(["s", "UNKNOWN"]))
}

/// Whether a line says that the count is an estimate. ApproxMC gives an ordinary `s mc` line, after
/// a remark such as `Number of solutions is: 61*2**2`. It has listed every model only if it used no
/// hash function, which makes the exponent 0.
fn is_approximate(line: &str) -> bool {
    match line.split_once("[appmc] Number of solutions is") {
        Some((_, product)) => {
            let exponent = product.split_once("2**").or(product.split_once("2^"));
            !exponent.is_some_and(|(_, exponent)| exponent.starts_with('0'))
        }
        None => line.split_whitespace().take(3).eq(["c", "s", "approx"]),
    }
}

fn count_in_lines(out: &str) -> Result<String, String> {
    if gave_up(out) {
        return Err("it answered UNKNOWN".to_owned());
    }
    let mut counts = Vec::new();
    let mut previous = "";
    for line in out.lines().map(str::trim) {
        let words: Vec<&str> = line.split_whitespace().take(8).collect();
        match words[..] {
            ["c", "s", "exact", _, "log10", value] => counts.push(power_of_ten(value)),
            // Digits past the precision of a float are not exact, though they look it.
            ["c", "s", "exact", precision, _, value] if precision != "arb" && value.len() > 15 => {
                let plain = is_exact(value) && !value.contains('/');
                counts.push(format!("{value}{}", if plain { ".0" } else { "" }));
            }
            // ADDMC prints a weight of 123456.7 as 123457.
            ["s", "wmc" | "pwmc" | "wpmc", value]
                if value.len() <= DEFAULT_DIGITS && value.parse::<u32>().is_ok() =>
            {
                counts.push(format!("{value}.0"));
            }
            ["c", "s", "exact", _, _, value]
            | ["s", "mc" | "pmc" | "wmc" | "pwmc" | "wpmc", value]
            | ["model", "count:", value] => counts.push(value.to_owned()),
            ["s", "UNSATISFIABLE"] => counts.push("0".to_owned()),
            ["s", value] if magnitude(value).is_some() => counts.push(value.to_owned()),
            [value] if previous == "# solutions" => counts.push(value.to_owned()),
            [first, "models", ..] if first.starts_with("Counting...") => {
                counts.push(first["Counting...".len()..].trim_matches(['[', ']']).to_owned());
            }
            _ => {}
        }
        previous = line;
    }
    agreed(counts)
}

fn power_of_ten(exponent: &str) -> String {
    match exponent.parse::<f64>() {
        Ok(f64::NEG_INFINITY) => "0".to_owned(),
        Ok(x) => format!("{}e{}", 10f64.powf(x - x.floor()), x.floor()),
        Err(_) => exponent.to_owned(),
    }
}

/// The most exact of the counts that one output gives, which must all agree.
fn agreed(counts: impl IntoIterator<Item = String>) -> Result<String, String> {
    let counts: Vec<String> = counts.into_iter().collect();
    if let Some(bad) = counts.iter().find(|count| magnitude(count).is_none()) {
        return Err(format!(
            "its count, `{}`, is not a number",
            &bad[..bad.floor_char_boundary(40)]
        ));
    }
    let best = counts.iter().max_by_key(|count| is_exact(count)).ok_or("it printed no count")?;
    match counts.iter().all(|count| agree(count, best)) {
        true => Ok(best.clone()),
        false => Err("it printed counts that differ".to_owned()),
    }
}

/// Reads the JSON that `worlds` printed for an instance. If the instance has a query, the count is
/// that of the knowledge base and the query together.
pub(crate) fn of_worlds(out: &str, instance: &Instance) -> Result<Answer, String> {
    let unreadable = |error| format!("its output cannot be read: {error}");
    if instance.task == Task::Count {
        let Count { count, engine, .. } = serde_json::from_str(out).map_err(unreadable)?;
        return Ok(Answer { count: Some(count), beliefs: Vec::new(), engine });
    }
    let found: Beliefs<String> = serde_json::from_str(out).map_err(unreadable)?;
    if let Some(limits) = found.limits {
        let beliefs = limits.into_iter().map(|entry| entry.limit.into()).collect();
        return Ok(Answer { beliefs, ..Answer::default() });
    }
    let point = found.points.into_iter().next().ok_or("it printed no beliefs")?;
    let count = match (&instance.query, &point.queries[..]) {
        (Some(_), [only]) => only.worlds.clone(),
        // An open query has a count for each way to fill it.
        (Some(_), _) => None,
        (None, _) => point.kb_worlds,
    };
    let beliefs = point.queries.into_iter().map(Belief::from).collect();
    Ok(Answer { count, beliefs, engine: Some(point.engine) })
}

/// Why `worlds` failed, if this is its JSON.
pub(crate) fn failure_of_worlds(out: &str) -> Option<FailureKind> {
    #[derive(Deserialize)]
    struct Failed {
        error: Failure,
    }
    serde_json::from_str(out).ok().map(|failed: Failed| failed.error.kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(out: &str) -> Result<String, String> {
        Reading::default().answer(out).map(|answer| answer.count.unwrap())
    }

    #[test]
    fn every_style_is_read() {
        for (out, expected) in [
            ("s SATISFIABLE\nc s type mc\nc s log10-estimate 1.34\nc s exact arb int 22\n", "22"),
            ("c s exact arb float 0.88\r\nc s exact arb frac 22/25\r\n", "22/25"),
            ("c s exact double prec-sci 2.2e+01", "2.2e+01"),
            ("c s exact double float 1267650600228229400000", "1267650600228229400000.0"),
            ("c s exact double log10 2", "1e2"),
            ("c o s 5\ns 22\n", "22"),
            ("s mc 22", "22"),
            ("s wmc 123457", "123457.0"),
            ("c [appmc] Number of solutions is: 3*2**0*32\ns mc 96", "96"),
            ("s UNSATISFIABLE\n", "0"),
            ("Counting...[22] models / 0.000s", "22"),
            ("model count: 22", "22"),
            ("# solutions \n22\n# END", "22"),
            (r#"{"count": "22"}"#, "22"),
        ] {
            assert_eq!(count(out).as_deref(), Ok(expected), "{out}");
        }
    }

    #[test]
    fn doubtful_output_is_no_count() {
        for out in [
            "",
            "22",
            "s SATISFIABLE\nc s log10-estimate 1.34",
            "s UNKNOWN\nc s exact arb int 0",
            " s  UNKNOWN\ns 0",
            "c s approx arb int 22",
            "c [appmc] Number of solutions is: 61*2**2\ns SATISFIABLE\ns mc 244",
            "c [appmc] Number of solutions is: 42*2**10*2\ns mc 86016",
            "c s exact arb int 2x",
            "c s exact arb int",
            "c s exact double log10 nan",
            "s 22\ns 23",
            "s UNSATISFIABLE\ns mc 3",
        ] {
            assert!(count(out).is_err(), "{out}");
        }
    }

    #[test]
    fn a_tool_may_have_its_own_marker() {
        let reading = Reading { count_after: Some("total:".into()), silent: false };
        assert_eq!(reading.answer("total: 3/4 (exact)").unwrap().count.unwrap(), "3/4");
    }
}
