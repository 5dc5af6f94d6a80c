//! Knowledge bases: reading them under a question, and counting and sampling their worlds.

mod beliefs;
mod grounding;
mod picture;
mod summary;

use std::path::Path;

use itertools::Itertools;
use worlds_base::{Budget, Diagnostic, Error, Remedy, Source};
use worlds_counter::formats::Task;
use worlds_finite::{Engine, Engines, Tau, Weight, count_model, describe_setting};
use worlds_ground::true_atoms;
use worlds_language::tuning::MAX_SIZE;
use worlds_language::{Model, Theory, Tolerances};
use worlds_results::{Count, Number};

use crate::formula::count_of;
use crate::{Format, Question, Session};
pub use grounding::Grounding;
pub use summary::{Symbol, TheorySummary};

/// A statistical knowledge base, or a `.wfomcs` or `.mln` file.
///
/// It keeps the text and parses it for each [`Question`], because the symbols of a query belong to
/// the vocabulary, and so change the number of worlds. Clones are cheap.
#[derive(Clone, Debug)]
pub struct KnowledgeBase {
    source: Source,
    session: Session,
}

/// A theory at one size and one setting of its tolerances.
struct SizedTheory {
    theory: Theory,
    n: usize,
    tau: Tolerances,
}

impl KnowledgeBase {
    /// Reads the text of a knowledge base, in the default [`Session`].
    pub fn new(text: impl Into<String>) -> Result<Self, Error> {
        KnowledgeBase::read(Source::new("<text>", text), &Session::default())
    }

    /// Reads a file, in the default [`Session`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let session = Session::default();
        KnowledgeBase::read(session.read(path)?, &session)
    }

    /// Reads a text, and fails if it has an error.
    pub fn read(source: Source, session: &Session) -> Result<Self, Error> {
        let kb = KnowledgeBase::unchecked(source, session);
        kb.run(&Question::default(), |kb, question, _| match Format::of(&kb.source) {
            Format::Wfomc => Ok(Model::parse(&kb.source).map(drop)?),
            _ => kb.parse(question).map(drop),
        })?;
        Ok(kb)
    }

    /// Takes a text without parsing it, so an error in it is reported by the first question.
    pub fn unchecked(source: Source, session: &Session) -> Self {
        KnowledgeBase { source, session: session.clone() }
    }

    /// The same knowledge base, for calls in another session.
    pub fn within(&self, session: &Session) -> Self {
        KnowledgeBase::unchecked(self.source.clone(), session)
    }

    /// The number of worlds at one size. For a `.wfomcs` or `.mln` file it is their total weight, and
    /// the size is the file's own unless the question gives one.
    pub fn count(&self, question: &Question) -> Result<Count, Error> {
        self.run(question, |kb, question, budget| match Format::of(&kb.source) {
            Format::Wfomc => kb.count_structures(question, budget),
            _ => kb.count_worlds(question, budget),
        })
    }

    /// Independent worlds at one size, drawn uniformly, each as its true atoms. They depend on `seed`
    /// alone. If there is no world, there are no samples.
    pub fn sample(
        &self,
        question: &Question,
        count: usize,
        seed: u64,
    ) -> Result<Vec<Vec<String>>, Error> {
        self.run(question, move |kb, question, budget| {
            let SizedTheory { theory, n, tau } = kb.sized(question)?;
            budget.report(format!("sampling at N = {n}"));
            let worlds = worlds_symmetric::sample(&theory, n, &tau, count, seed, budget)?;
            let atoms = |world| budget.check().map(|()| true_atoms(&theory.vocabulary, &world));
            Ok(worlds.into_iter().flatten().map(atoms).try_collect()?)
        })
    }

    /// Runs `work` as one call, with its own copies of the knowledge base and the question.
    fn run<T: Send + 'static>(
        &self,
        question: &Question,
        work: impl FnOnce(&Self, &Question, &Budget) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (kb, question) = (self.clone(), question.clone());
        self.session.run(move |budget| work(&kb, &question, budget))
    }

    fn count_worlds(&self, question: &Question, budget: &Budget) -> Result<Count, Error> {
        let SizedTheory { theory, n, tau } = self.sized(question)?;
        let setting = format!("tolerances: {}", describe_setting(&theory, &tau));
        let notes = Vec::from_iter((!tau.0.is_empty()).then_some(setting));
        budget.report(format!("counting at N = {n}"));
        let (counts, engine) = match (question.share, &question.engine) {
            (None, engine) => {
                let point =
                    Engines::new(&theory, engine.clone()).points(n, &[tau], budget)?.remove(0);
                (point.counts.expect("an exact point has its counts"), point.engine)
            }
            (Some(share), Engine::Auto | Engine::Ground) => (
                worlds_symmetric::split(&theory, n, &[tau], share, budget)?.remove(0),
                "ground".into(),
            ),
            _ => return Err(does_not_apply("only the ground engine splits a count into shares")),
        };
        let has_world = !counts.kb.is_zero();
        let count = count_of(counts.kb.into(), has_world, question.share, Task::default(), notes);
        Ok(Count { engine: Some(engine), ..count })
    }

    fn count_structures(&self, question: &Question, budget: &Budget) -> Result<Count, Error> {
        if question.share.is_some() {
            let message = format!("the count of {} has no shares", self.source.name());
            return Err(Diagnostic::new(message).help(".kb, CNF, KNF and OPB files do").into());
        }
        let model = self.model(question)?;
        self.session.warn(model.warnings.iter().cloned());
        let weight = match count_model(&model, question.engine.clone(), budget)? {
            Weight::Exact(weight) => Number::Exact(weight),
            Weight::Rounded(weight) => Number::Rounded(weight),
        };
        let task = Task { weighted: !model.theory.weights.is_empty(), ..Task::default() };
        let has_world = !weight.rounded().is_zero();
        Ok(count_of(weight, has_world, None, task, Vec::new()))
    }

    /// A `.kb` file with the question's statements and queries.
    fn parse(&self, question: &Question) -> Result<worlds_language::KnowledgeBase, Error> {
        if Format::of(&self.source) != Format::KnowledgeBase {
            let error = Diagnostic::new(format!("{} is not a knowledge base", self.source.name()));
            return Err(error
                .help("this needs a .kb file; the other formats can be counted")
                .into());
        }
        Ok(worlds_language::KnowledgeBase::parse(&self.source, &question.given, &question.queries)?)
    }

    /// The theory whose worlds are counted, grounded or sampled. The question's queries are among
    /// its statements.
    fn sized(&self, question: &Question) -> Result<SizedTheory, Error> {
        let parsed = self.parse(question)?;
        let is_asked = !question.queries.is_empty();
        let strangers = if is_asked { parsed.strangers() } else { Vec::new() };
        self.session.warn(strangers.into_iter().chain(parsed.emptiness()));
        let mut theory = parsed.theory;
        theory.statements.extend(theory.queries.drain(..).filter(|_| is_asked));
        let n = only_size(question)?.ok_or_else(|| {
            Diagnostic::new("a knowledge base needs a domain size").remedy(Remedy::GiveSize)
        })?;
        let settings = Tau::settings(&question.tau, &theory)?;
        let [tau] = settings.try_into().map_err(|_| only_one("setting of the tolerances"))?;
        Ok(SizedTheory { theory, n, tau })
    }

    /// A `.wfomcs` or `.mln` file, with the question's size in place of its own.
    fn model(&self, question: &Question) -> Result<Model, Error> {
        if !question.queries.is_empty() || !question.given.is_empty() {
            let name = self.source.name();
            let error = Diagnostic::new(format!("queries and statements do not apply to {name}"));
            return Err(error.help("they are for .kb files").into());
        }
        let model = Model::parse(&self.source)?;
        Ok(Model { size: only_size(question)?.unwrap_or(model.size), ..model })
    }
}

fn only_size(question: &Question) -> Result<Option<usize>, Diagnostic> {
    let size =
        question.sizes.iter().copied().dedup().at_most_one().map_err(|_| only_one("size"))?;
    match size {
        Some(n) if !(1..=MAX_SIZE).contains(&n) => {
            Err(Diagnostic::new(format!("a domain has from 1 to {MAX_SIZE} elements")))
        }
        size => Ok(size),
    }
}

fn only_one(what: &str) -> Diagnostic {
    Diagnostic::new(format!("this takes one {what}, and several were given"))
        .remedy(Remedy::GiveOneSetting)
}

fn does_not_apply(message: &str) -> Error {
    Error::DoesNotApply(Diagnostic::new(message))
}
