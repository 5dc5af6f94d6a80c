//! The flags that say what to ask of a knowledge base, shared by the commands that read one.

use itertools::Itertools;
use worlds_base::units::parse_sizes;
use worlds_base::{Diagnostic, Source};
use worlds_counter::formats::Format;
use worlds_finite::Tau;
use worlds_language::{KnowledgeBase, Model, Theory, Tolerances};

use crate::session::Session;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "For knowledge bases")]
pub struct Knowledge {
    /// The domain size: 8, or for `belief` also 2..8 or 10,20,50
    #[arg(short = 'n', long = "size", value_name = "N", value_parser = parse_sizes)]
    pub sizes: Vec<Vec<usize>>,
    /// Every tolerance (1/20), or one by name (NAME=0.01); lists make a grid [default with -n: 1/20]
    #[arg(long, allow_hyphen_values = true)]
    pub tau: Vec<Tau>,
    /// Ask this instead of the file's queries
    #[arg(short, long = "query", value_name = "FORMULA", allow_hyphen_values = true)]
    pub queries: Vec<String>,
    /// Add this statement to the knowledge base
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    pub given: Vec<String>,
}

/// What a file holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    KnowledgeBase,
    /// A `.wfomcs` or `.mln` file.
    Model,
    Propositional,
}

/// A theory at one size and one setting.
pub struct Instance {
    pub theory: Theory,
    pub n: usize,
    pub tau: Tolerances,
}

impl Knowledge {
    /// The extension decides. Without a known one, the text does.
    pub fn kind(&self, source: &Source) -> Result<Kind, Diagnostic> {
        let elsewhere = |help| {
            let message = format!("this command does not read files such as {}", source.name());
            Err(Diagnostic::new(message).help(help))
        };
        let kind = match source.extension().as_deref() {
            Some("cl" | "clq") => return elsewhere("`worlds entail` does"),
            Some("toml") => return elsewhere("`worlds run` and `worlds plausibility` do"),
            _ if Format::of(source).is_some() => Kind::Propositional,
            _ if Model::recognises(source) => Kind::Model,
            _ => Kind::KnowledgeBase,
        };
        let unused = match kind {
            Kind::KnowledgeBase => return Ok(kind),
            Kind::Propositional if *self != Knowledge::default() => "-n, --tau, -q and --given",
            _ if !self.queries.is_empty() || !self.given.is_empty() => "-q and --given",
            _ => return Ok(kind),
        };
        Err(Diagnostic::new(format!("{unused} do not apply to {}", source.name()))
            .help("they are for .kb files"))
    }

    /// The sizes in increasing order.
    pub fn sizes(&self) -> Vec<usize> {
        self.sizes.concat().into_iter().sorted().dedup().collect()
    }

    pub fn parse(&self, source: &Source) -> Result<KnowledgeBase, Diagnostic> {
        if self.kind(source)? != Kind::KnowledgeBase {
            let error = Diagnostic::new(format!("{} is not a knowledge base", source.name()));
            return Err(
                error.help("this command reads .kb files; `worlds count` reads the other formats")
            );
        }
        KnowledgeBase::parse(source, &self.given, &self.queries)
    }

    /// The knowledge base, with any `-q` conjoined, at the one size and setting that were given.
    pub fn instance(&self, session: &Session, source: &Source) -> Result<Instance, Diagnostic> {
        let knowledge = self.parse(source)?;
        match self.queries.is_empty() {
            true => knowledge.emptiness().into_iter().for_each(|warning| session.note(warning)),
            false => warn(session, &knowledge),
        }
        let mut theory = knowledge.theory;
        let queries = std::mem::take(&mut theory.queries);
        if !self.queries.is_empty() {
            theory.statements.extend(queries);
        }
        let needs_size = || {
            Diagnostic::new("a knowledge base needs a domain size").help("give one, as in `-n 8`")
        };
        let n = self.size()?.ok_or_else(needs_size)?;
        let [tau] = Tau::settings(&self.tau, &theory)?
            .try_into()
            .map_err(|_| one_only("setting of `--tau`"))?;
        Ok(Instance { theory, n, tau })
    }

    /// A `.wfomcs` or `.mln` file, with `-n` in place of its own size.
    pub fn model(&self, session: &Session, source: &Source) -> Result<Model, Diagnostic> {
        let mut model = Model::parse(source)?;
        model.warnings.iter().for_each(|warning| session.note(warning));
        model.size = self.size()?.unwrap_or(model.size);
        Ok(model)
    }

    fn size(&self) -> Result<Option<usize>, Diagnostic> {
        match self.sizes()[..] {
            [] => Ok(None),
            [n] => Ok(Some(n)),
            _ => Err(one_only("size")),
        }
    }
}

/// The warnings that every question gets. A new name in a query is often meant, so one with no near
/// twin gets only a line.
pub fn warn(session: &Session, knowledge: &KnowledgeBase) {
    for warning in knowledge.strangers().into_iter().chain(knowledge.emptiness()) {
        match warning.span.as_ref().filter(|_| warning.help.is_empty()) {
            Some(place) => session.note(format!("note: {place}: {}", warning.message)),
            None => session.note(warning),
        }
    }
}

fn one_only(what: &str) -> Diagnostic {
    Diagnostic::new(format!("this command takes one {what}"))
        .help("`worlds belief` and `worlds run` take grids")
}
