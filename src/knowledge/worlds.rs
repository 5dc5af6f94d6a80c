//! Counting and sampling the worlds of one size.

use std::time::Instant;

use itertools::Itertools;
use worlds_base::{Budget, Diagnostic, Error};
use worlds_counter::formats::Task;
use worlds_finite::{Engine, Engines, describe_setting};
use worlds_results::Count;

use super::version::SizedTheory;
use super::world::World;
use crate::formula::count_of;
use crate::{Format, KnowledgeBase, Request};

impl KnowledgeBase {
    /// The number of worlds at one size. For a `.wfomcs` or `.mln` file it is their total weight, and
    /// the size is the file's own unless the request gives one.
    pub fn count(&self, request: &Request) -> Result<Count, Error> {
        self.run(request, |kb, request, budget| match Format::of(&kb.source) {
            Format::Model => kb.count_structures(request, budget),
            _ => kb.count_worlds(request, budget),
        })
    }

    /// Independent worlds at one size. They are drawn uniformly, or by their weights, and depend on
    /// `seed` alone. If there is no world, there are no samples.
    pub fn sample(&self, request: &Request, count: usize, seed: u64) -> Result<Vec<World>, Error> {
        self.run(request, move |kb, request, budget| {
            let SizedTheory { theory, n, tau } = match Format::of(&kb.source) {
                Format::Model => match kb.constrained_model(request)? {
                    model if model.closed.spared.is_empty() => SizedTheory::of(&model, budget)?,
                    // Only the network leaves out the atoms that a closed world makes false.
                    model => return kb.ground_network(&model, budget)?.sample(count, seed),
                },
                _ => kb.sized(request)?,
            };
            budget.report("sampling");
            let worlds =
                worlds_finite::sample(&theory, &request.engine, (n, &tau), count, seed, budget)?;
            let mut namer = World::namer(theory.vocabulary);
            let named = |world| budget.check().map(|()| namer(&world));
            Ok(worlds.into_iter().flatten().map(named).try_collect()?)
        })
    }

    fn count_worlds(&self, request: &Request, budget: &Budget) -> Result<Count, Error> {
        let SizedTheory { theory, n, tau } = self.sized(request)?;
        let setting = format!("tolerances: {}", describe_setting(&theory, &tau));
        let notes = Vec::from_iter((!tau.0.is_empty()).then_some(setting));
        let start = Instant::now();
        let (counts, engine) = match (request.share, &request.engine) {
            (None, engine) => {
                let point = self
                    .count_at(&Engines::new(&theory, engine.clone()), n, &[tau], budget)?
                    .remove(0);
                (point.counts.expect("an exact point has its counts"), point.engine)
            }
            (Some(share), Engine::Auto | Engine::Ground) => {
                let mut counts = worlds_symmetric::split(&theory, n, &[tau], share, budget)?;
                (counts.remove(0), Engine::Ground.name().to_owned())
            }
            _ => {
                let error = Diagnostic::new("only the ground engine splits a count into shares");
                return Err(Error::DoesNotApply(error));
            }
        };
        let has_world = !counts.kb.is_zero();
        let count =
            count_of(counts.kb.into(), has_world, request.share, Task::default(), notes, start);
        Ok(Count { engine: Some(engine), ..count })
    }
}
