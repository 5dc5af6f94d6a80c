//! `count`, `compile`, `sample` and `check` for `.kb`, `.wfomcs` and `.mln` files.

mod check;

use std::path::Path;

use itertools::Itertools;
use serde_json::json;
use worlds_base::{Diagnostic, Error, Source};
use worlds_counter::formats::Task;
use worlds_finite::{Engines, count_model, describe_setting};
use worlds_ground::{Share, true_atoms};

use crate::counting::Counting;
use crate::knowledge::{Instance, Kind, Knowledge};
use crate::propositional::{Answer, Layout, or_unknown, write_circuit};
use crate::session::Session;
pub use check::check;

/// Prints the number of worlds, or one share of it.
pub fn count(
    session: &Session,
    source: &Source,
    knowledge: &Knowledge,
    counting: &Counting,
    share: Option<Share>,
) -> Result<(), Error> {
    let budget = &session.budget;
    or_unknown(session, || {
        if knowledge.kind(source)? != Kind::KnowledgeBase {
            if share.is_some() {
                return Err(Diagnostic::new("--share is for .kb, CNF, KNF and OPB files").into());
            }
            let model = knowledge.model(session, source)?;
            let task = Task { weighted: !model.theory.weights.is_empty(), ..Task::default() };
            return Ok(Answer::of(count_model(&model, counting.engine()?, budget)?, task));
        }
        let Instance { theory, n, tau } = knowledge.instance(session, source)?;
        let notes =
            (!tau.0.is_empty()).then(|| format!("tolerances: {}", describe_setting(&theory, &tau)));
        budget.report(format!("counting at N = {n}"));
        let mut counts = match share {
            Some(share) => {
                counting.require_ground("a share")?;
                worlds_ground::split(&theory, n, &[tau], share, budget)?
            }
            None => Engines::new(&theory, counting.engine()?).count(n, &[tau], budget)?,
        };
        let worlds = counts.remove(0).kb;
        let satisfiable = !worlds.is_zero();
        Ok(Answer {
            notes: Vec::from_iter(notes),
            ..Answer::new(worlds, satisfiable, Task::default())
        })
    })
}

/// Writes a circuit over the variables that `worlds ground` would write.
pub fn compile(
    session: &Session,
    instance: Instance,
    layout: Layout,
    output: Option<&Path>,
) -> Result<(), Error> {
    let Instance { theory, n, tau } = instance;
    session.budget.report(format!("compiling at N = {n}"));
    let problem = worlds_ground::grounding(&theory, n, &tau, None, &session.budget)?.problem;
    let circuit = worlds_counter::compile(&problem, &session.budget)?;
    write_circuit(session, &circuit, &problem, layout, output)
}

/// Prints uniformly random worlds, each as its true atoms.
pub fn sample(session: &Session, instance: Instance, count: usize, seed: u64) -> Result<(), Error> {
    let Instance { theory, n, tau } = instance;
    session.budget.report(format!("sampling at N = {n}"));
    let worlds = worlds_ground::sample(&theory, n, &tau, count, seed, &session.budget)?;
    if worlds.is_none() {
        session.note(format!(
            "there is no world of size {n} to draw; try another `-n`, or a larger `--tau`"
        ));
    }
    let samples = worlds.iter().flatten().map(|world| true_atoms(&theory.vocabulary, world));
    if session.options.json {
        return session.print_json(&json!({"samples": samples.collect_vec()}));
    }
    session.print(|out| {
        Ok(samples
            .into_iter()
            .try_for_each(|atoms| writeln!(out, "{}", atoms.iter().format(", ")))?)
    })
}
