//! What a knowledge base holds, which engines apply to it, and what looks like a slip.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use worlds_base::{Diagnostic, Error};
use worlds_finite::{Engine, Engines, Lifting, Tau};
use worlds_language::{Elements, Reduction, Sort, Symbol, Theory, Vocabulary};
use worlds_limit::{Options, describe};
use worlds_results::{Message, Named};

use crate::tuning::CHECK_EFFORT;
use crate::{Format, KnowledgeBase, Request};

/// What [`KnowledgeBase::check`] found. It displays as a line for each field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename = "theory")]
pub struct TheorySummary {
    /// The number of statements.
    pub statements: usize,
    /// The number of queries, with one for each row of an open query.
    pub queries: usize,
    /// The names of the tolerances.
    pub tolerances: Vec<String>,
    /// The number of independent parts, which are counted separately.
    pub parts: usize,
    /// The engines that can count the knowledge base and its unconditional queries.
    pub engines: Vec<String>,
    /// If any part can be lifted, how the cost of the dearest one grows with the size.
    pub growth: Option<String>,
    /// About the largest size of the open sorts that is counted exactly in ten seconds, if it can be told.
    pub practical_size: Option<usize>,
    /// The statements that keep a part from being lifted.
    pub obstacles: Vec<Message>,
    /// Likely slips, such as a name that is one letter from another, or a class that vanishes in the limit.
    pub warnings: Vec<Message>,
    /// The declared sorts.
    pub sorts: Vec<SortSummary>,
    /// The value of each `let`.
    pub parameters: Named,
    /// The predicates.
    pub predicates: Vec<SymbolSummary>,
    /// The functions.
    pub functions: Vec<SymbolSummary>,
    /// The constants, other than the members of listed sorts.
    pub constants: Vec<SymbolSummary>,
}

/// A sort. It displays as its `sort` line would give it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SortSummary {
    /// Its name.
    pub name: String,
    /// The number of its elements, or `None` if it is open.
    pub size: Option<usize>,
    /// Its members, if it lists them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub members: Option<Vec<String>>,
}

/// A predicate, function or constant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SymbolSummary {
    /// Its name.
    pub name: String,
    /// The number of its arguments.
    pub arity: usize,
    /// In a file with sorts, its declared or inferred signature, such as `blood(Person): Blood`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}

impl KnowledgeBase {
    /// Looks for errors and likely slips, and says what the file holds. It counts only tiny worlds, to
    /// tell how large a count is practical.
    pub fn check(&self, request: &Request) -> Result<TheorySummary, Error> {
        self.run(request, |kb, request, budget| {
            let (mut warnings, theory, questions, parameters) = match Format::of(&kb.source) {
                Format::Model => {
                    kb.model(request).map(|it| (it.warnings, it.theory, it.questions, vec![]))?
                }
                _ => {
                    let parsed = kb.parse(request, &request.variations()?[0])?;
                    let warnings = parsed.warnings();
                    kb.session.warn(warnings.iter().cloned());
                    (warnings, parsed.theory, parsed.questions, parsed.parameters)
                }
            };
            Tau::grid(&request.tau, &theory)?;
            let options = Options { effort: CHECK_EFFORT, ..Options::default() };
            let vanishing = describe(&theory, &options, budget).warnings;
            let vanishing = vanishing.into_iter().map(Diagnostic::new).collect_vec();
            kb.session.warn(vanishing.iter().cloned());
            warnings.extend(vanishing);
            // Of the rows about interchangeable names, this theory has only one.
            let reduced = Reduction::new(&theory, &questions, None)?.theories().next();
            let engines = Engines::new(reduced.as_ref().unwrap_or(&theory), Engine::Auto);
            let Lifting { growth, obstacles } = engines.lifting(budget)?;
            let lifted = obstacles.is_empty().then_some(Engine::Lifted);
            let Theory { vocabulary, statements, tolerances, .. } = &theory;
            Ok(TheorySummary {
                statements: statements.len(),
                queries: questions.len(),
                tolerances: tolerances.clone(),
                parts: engines.parts(),
                engines: [Engine::Enumerate, Engine::Ground]
                    .into_iter()
                    .chain(lifted)
                    .map(|engine| engine.name().to_owned())
                    .collect(),
                growth,
                practical_size: match vocabulary.has_open_sort() {
                    true => engines.practical_size(budget)?,
                    false => None,
                },
                obstacles: obstacles.iter().map(Message::from).collect(),
                warnings: warnings.iter().map(Message::from).collect(),
                sorts: (0..vocabulary.sorts.len()).map(|it| sort(vocabulary, Sort(it))).collect(),
                parameters: parameters
                    .into_iter()
                    .map(|(name, value)| (name, value.into()))
                    .collect(),
                predicates: symbols(vocabulary, |it| matches!(it, Symbol::Pred(_))),
                functions: symbols(vocabulary, |it| matches!(it, Symbol::Func(_))),
                constants: symbols(vocabulary, |it| matches!(it, Symbol::Const(_))),
            })
        })
    }
}

fn sort(vocabulary: &Vocabulary, sort: Sort) -> SortSummary {
    let members = match vocabulary.elements(sort) {
        Elements::Listed(members) => Some(members.to_vec()),
        _ => None,
    };
    let name = vocabulary.sorts[sort.0].name.clone();
    SortSummary { name, size: vocabulary.fixed_size(sort), members }
}

fn symbols(vocabulary: &Vocabulary, is_wanted: fn(&Symbol) -> bool) -> Vec<SymbolSummary> {
    let wanted =
        vocabulary.symbols().filter(|it| is_wanted(it) && vocabulary[*it].member.is_none());
    let wanted = wanted.filter(|&symbol| !vocabulary[symbol].is_hidden());
    let summary = |symbol| SymbolSummary {
        name: vocabulary[symbol].name.clone(),
        arity: vocabulary[symbol].arity,
        signature: (!vocabulary.sorts.is_empty()).then(|| vocabulary.declaration(symbol)),
    };
    wanted.map(summary).collect()
}

impl fmt::Display for SortSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.members, self.size) {
            (Some(members), _) => write!(f, "{} = {{{}}}", self.name, members.join(", ")),
            (None, Some(size)) => write!(f, "{} = {size}", self.name),
            (None, None) => f.write_str(&self.name),
        }
    }
}

impl fmt::Display for SymbolSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.signature, self.arity) {
            (Some(signature), _) => f.write_str(signature),
            (None, 0) => f.write_str(&self.name),
            (None, arity) => write!(f, "{}/{arity}", self.name),
        }
    }
}

impl fmt::Display for TheorySummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lifted = match (&self.growth, self.obstacles.is_empty()) {
            (Some(growth), true) => format!("applies; {growth}"),
            (Some(growth), false) => format!("applies to some parts; {growth}"),
            (None, true) => "applies".to_owned(),
            (None, false) => "does not apply".to_owned(),
        };
        for (label, value) in [
            ("statements", self.statements.to_string()),
            ("queries", self.queries.to_string()),
            ("sorts", self.sorts.iter().join(", ")),
            ("predicates", self.predicates.iter().join(", ")),
            ("functions", self.functions.iter().join(", ")),
            ("constants", self.constants.iter().join(", ")),
            (
                "parameters",
                self.parameters
                    .iter()
                    .map(|(name, it)| format!("{name} = {}", it.short()))
                    .join(", "),
            ),
            ("tolerances", self.tolerances.join(", ")),
            ("independent parts", self.parts.to_string()),
            (
                "practical size",
                self.practical_size
                    .map(|n| format!("about N = {n}, for an exact count"))
                    .unwrap_or_default(),
            ),
            ("ground engine", "applies; the cost is exponential in the size".to_owned()),
            ("lifted engine", lifted),
        ] {
            if !value.is_empty() {
                writeln!(f, "  {label}: {value}")?;
            }
        }
        self.obstacles.iter().try_for_each(|obstacle| {
            let place = obstacle.line.map(|line| format!("line {line}: "));
            writeln!(f, "    {}{}", place.unwrap_or_default(), obstacle.message)
        })
    }
}
