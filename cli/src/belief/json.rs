//! The JSON document of `worlds belief`.

use dashu::rational::RBig;
use serde_json::{Value, json};
use worlds_finite::{Point, no_world_advice};
use worlds_language::Theory;

use super::{Report, Setting};

pub fn document(report: &Report) -> Value {
    let theory = &*report.theory;
    let points: Vec<_> = report.points.iter().map(|p| point(theory, p)).collect();
    let Some(settings) = &report.limits else {
        let notes = Vec::from_iter(no_world_advice(theory, &report.points));
        return json!({"points": points, "notes": notes});
    };
    let limits = settings.iter().flat_map(|Setting { fixed, limits }| {
        limits.iter().map(move |limit| {
            let mut entry = json!(limit);
            if fixed.iter().any(Option::is_some) {
                entry["tau"] = by_name(theory, fixed.iter().map(Option::as_ref));
            }
            if report.explain {
                entry["explanation"] = json!(limit.explanation);
            }
            entry
        })
    });
    json!({"points": points, "limits": limits.collect::<Vec<_>>()})
}

fn by_name<'a>(theory: &Theory, values: impl Iterator<Item = Option<&'a RBig>>) -> Value {
    theory
        .tolerances
        .iter()
        .zip(values)
        .filter_map(|(name, tau)| Some((name, tau?.to_string())))
        .collect()
}

fn point(theory: &Theory, point: &Point) -> Value {
    let queries = theory.queries.iter().enumerate().map(|(i, query)| {
        let mut entry = json!({"query": query.text()});
        if let Some(counts) = &point.counts {
            entry["worlds"] = counts.queries[i].to_string().into();
        }
        entry["probability"] = json!(point.beliefs.as_ref().map(|beliefs| beliefs[i]));
        entry
    });
    let mut entry = json!({
        "n": point.n,
        "tau": by_name(theory, point.tau.0.iter().map(Some)),
        "engine": point.engine,
        "seconds": point.seconds,
    });
    if let Some(counts) = &point.counts {
        entry["kb_worlds"] = counts.kb.to_string().into();
    }
    entry["queries"] = queries.collect();
    entry
}
