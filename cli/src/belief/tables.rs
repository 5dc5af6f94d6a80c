//! What `worlds belief` shows a person.

use std::io::{self, Write};

use itertools::Itertools;
use worlds_base::Wide;
use worlds_finite::{Point, describe_setting, no_world_advice};
use worlds_language::Theory;
use worlds_limit::{Basis, Consistency, Limit, Verdict};

use super::{Report, Setting};
use crate::table::write_table;

/// Past this many characters in all, the queries are numbered instead of heading their columns.
const HEADINGS: usize = 60;
/// Larger counts are shown in scientific notation; `--json` has every digit.
const LONGEST_COUNT: f64 = 20.0;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let Some(settings) = &report.limits else {
        return write_points(&report.theory, &report.points, out);
    };
    for (i, Setting { fixed, limits }) in
        settings.iter().enumerate().filter(|(_, s)| !s.limits.is_empty())
    {
        let gap = if i > 0 { "\n" } else { "" };
        let named = report.theory.tolerances.iter().zip(fixed);
        match fixed.iter().all_equal_value() {
            Ok(Some(tau)) => writeln!(out, "{gap}At τ = {tau}:")?,
            Err(_) if !fixed.is_empty() => {
                let held =
                    named.filter_map(|(name, tau)| Some(format!("{name} = {}", tau.as_ref()?)));
                writeln!(out, "{gap}At {}:", held.format(", "))?;
            }
            _ => {}
        }
        write_limits(limits, report.explain, out)?;
    }
    Ok(())
}

fn write_points(theory: &Theory, points: &[Point], out: &mut dyn Write) -> io::Result<()> {
    if points.is_empty() {
        return Ok(());
    }
    let mut queries = theory.queries.iter().map(|query| query.text()).collect_vec();
    if queries.iter().map(String::len).sum::<usize>() > HEADINGS {
        for (query, number) in queries.iter_mut().zip(1..) {
            writeln!(out, "Q{number}: {query}")?;
            *query = format!("Q{number}");
        }
        writeln!(out)?;
    }
    let has_tau = !theory.tolerances.is_empty();
    let row = |n: String, tau: String, beliefs: Vec<String>, rest: [String; 2]| {
        [n].into_iter().chain(has_tau.then_some(tau)).chain(beliefs).chain(rest).collect_vec()
    };
    let rows = points.iter().map(|point| {
        let beliefs = match &point.beliefs {
            Some(beliefs) => beliefs.iter().map(|&belief| probability(belief)).collect(),
            None => vec!["no world".to_owned(); theory.queries.len()],
        };
        let worlds = point.counts.as_ref().map(|counts| match Wide::from(&counts.kb) {
            large if large.log10() > LONGEST_COUNT => format!("{large:.5e}"),
            _ => counts.kb.to_string(),
        });
        let rest = [worlds.unwrap_or_default(), point.engine.clone()];
        row(point.n.to_string(), describe_setting(theory, &point.tau), beliefs, rest)
    });
    write_table(
        out,
        row("N".into(), "τ".into(), queries, ["worlds", "engine"].map(Into::into)),
        rows,
    )?;
    no_world_advice(theory, points).map_or(Ok(()), |advice| writeln!(out, "\n{advice}"))
}

/// Six decimals, but never 0 or 1 for what is only near them.
fn probability(p: f64) -> String {
    match p {
        0.0 | 1.0 => p.to_string(),
        ..1e-4 => format!("{p:.2e}"),
        0.999_999.. => "> 0.999999".to_owned(),
        _ => format!("{p:.6}").trim_end_matches('0').to_owned(),
    }
}

fn write_limits(limits: &[Limit], explain: bool, out: &mut dyn Write) -> io::Result<()> {
    let rows = limits.iter().map(|limit| vec![limit.query.clone(), belief(limit), basis(limit)]);
    write_table(out, ["query", "degree of belief", "basis"].map(Into::into).into(), rows)?;
    let lines = |limit: &Limit| {
        limit.explanation.iter().filter(|_| explain).chain(&limit.notes).cloned().collect_vec()
    };
    // Queries with the same remarks, as under an inconsistent knowledge base, share them.
    for (lines, alike) in &limits.iter().chunk_by(|limit| lines(limit)) {
        if !lines.is_empty() {
            writeln!(out, "\n{}", alike.map(|limit| &limit.query).format("\n"))?;
            lines.iter().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
    }
    Ok(())
}

fn belief(limit: &Limit) -> String {
    let is_estimate = limit.basis == Some(Basis::Extrapolation);
    let scale = if is_estimate { 1e4 } else { 1e6 };
    let show =
        |p: Option<f64>, round: fn(f64) -> f64| round(p.unwrap_or(0.0) * scale) / scale + 0.0;
    let (lower, upper) = (show(limit.lower, f64::round), show(limit.upper, f64::round));
    match limit.verdict {
        Verdict::Value if is_estimate => {
            let (lower, upper) = (show(limit.lower, f64::floor), show(limit.upper, f64::ceil));
            format!("about {} ({lower} to {upper})", show(limit.estimate, f64::round))
        }
        Verdict::Value if upper - lower > 1e-4 => format!("from {lower} to {upper}"),
        // A tiny belief must not show as 0.
        Verdict::Value if lower == 0.0 && limit.lower > Some(0.0) => {
            probability(limit.estimate.unwrap_or_default())
        }
        Verdict::Value => show(limit.estimate, f64::round).to_string(),
        Verdict::Oscillates => format!("none: oscillates between {lower} and {upper}"),
        Verdict::ToleranceDependent => {
            format!("none: depends on the tolerances ({lower} to {upper})")
        }
        Verdict::Inconsistent => "none: the knowledge base is inconsistent".to_owned(),
        Verdict::Unknown if (lower, upper) == (0.0, 1.0) => "unknown".to_owned(),
        Verdict::Unknown => format!("unknown, within {lower} to {upper}"),
    }
}

fn basis(limit: &Limit) -> String {
    let method = match limit.basis {
        Some(Basis::DirectInference) => "direct inference",
        Some(Basis::MaximumEntropy) => "maximum entropy",
        Some(Basis::Extrapolation) => return "estimated by extrapolation".to_owned(),
        None => return String::new(),
    };
    match limit.consistency {
        Consistency::Proved => method.to_owned(),
        Consistency::Witnessed => format!("{method}; worlds found"),
        Consistency::Unchecked => format!("{method}, if consistent"),
    }
}
