//! `worlds belief`.

mod json;
mod tables;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use clap::ValueEnum;
use clap::builder::{PathBufValueParser, TypedValueParser};
use dashu::rational::RBig;
use random_worlds::charts;
use worlds_base::plot;
use worlds_base::{Diagnostic, Error, Stop, plain_extension, write_file};
use worlds_finite::{Engines, Point, Tau};
use worlds_language::Theory;
use worlds_limit::{Limit, Method};

use crate::counting::Counting;
use crate::knowledge::{Knowledge, warn};
use crate::session::{Session, lock};

const EXAMPLES: &str = "\
Examples:
  worlds belief examples/elephant.kb --explain
  worlds belief examples/hepatitis.kb -n 20,200,2000 --tau 0.1,0.05
  worlds belief examples/paper/penguin.kb --given 'Bird(Opus)' -q 'Fly(Opus)' --plot opus.svg";

/// Degrees of belief: in the limit, or exactly at given sizes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Belief {
    /// A .kb file, or - for standard input
    file: PathBuf,
    /// How to take the limit
    #[arg(long, value_enum, default_value = "auto", conflicts_with = "sizes")]
    method: MethodName,
    /// Show the reasoning
    #[arg(long)]
    explain: bool,
    /// Draw the beliefs against N
    #[arg(long, value_name = "OUT.svg", value_parser = PathBufValueParser::new().try_map(svg_path))]
    plot: Option<PathBuf>,
    #[command(flatten)]
    knowledge: Knowledge,
    #[command(flatten)]
    counting: Counting,
}

fn svg_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    match plain_extension(&path).as_deref() {
        _ if path == Path::new("-") => Err("the results go to standard output, so name a file"),
        Some("png" | "pdf" | "jpg" | "jpeg" | "eps") => Err("plots are SVG: end the name in .svg"),
        _ => Ok(path),
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// Each of the others in turn
    Auto,
    /// Direct inference from a reference class
    Direct,
    /// Maximum entropy, for unary knowledge bases
    Maxent,
    /// An estimate from counts at finite sizes
    Extrapolate,
}

/// What has been found so far.
pub struct Report {
    theory: Arc<Theory>,
    explain: bool,
    points: Vec<Point>,
    /// Absent at given sizes.
    limits: Option<Vec<Setting>>,
}

/// The limits with some tolerances held fixed.
pub struct Setting {
    fixed: Vec<Option<RBig>>,
    limits: Vec<Limit>,
}

impl Report {
    fn print(&self, session: &Session) -> Result<(), Error> {
        match session.options.json {
            true => session.print_json(&json::document(self)),
            false => session.print(|out| Ok(tables::write(self, out)?)),
        }
    }
}

impl Belief {
    /// The time budget when none is given.
    pub fn default_time(&self) -> Option<Duration> {
        self.knowledge.sizes.is_empty().then(|| worlds_limit::Options::default().effort)
    }

    pub fn run(self, session: &Session) -> Result<(), Error> {
        let knowledge = self.knowledge.parse(&session.read(&self.file, self.plot.as_deref())?)?;
        warn(session, &knowledge);
        let theory = Arc::new(knowledge.theory);
        if self.plot.is_some() && theory.queries.is_empty() {
            return Err(Diagnostic::new("there is no query to plot")
                .help("ask one with `-q`")
                .into());
        }
        let report = Report {
            theory: Arc::clone(&theory),
            explain: self.explain,
            points: Vec::new(),
            limits: None,
        };
        let report = Arc::new(Mutex::new(report));
        let (so_far, in_the_limit) = (Arc::clone(&report), self.knowledge.sizes.is_empty());
        // In the limit, `unknown` is an answer, so only an interrupt is a failure.
        let ending = move |stop| {
            if in_the_limit && stop != Stop::Interrupted { Ok(()) } else { Err(Error::from(stop)) }
        };
        session.if_abandoned(move |session, stop| lock(&so_far).print(session).and(ending(stop)));
        let outcome = match in_the_limit {
            true => self.take_limits(session, &theory, &report),
            false => self.count_points(session, &theory, &report),
        };
        let report = lock(&report);
        if !outcome.as_ref().is_err_and(|error| error.refusal().is_some())
            || !report.points.is_empty()
        {
            report.print(session)?;
        }
        match outcome {
            Err(Error::Stopped(stop)) => ending(stop),
            other => other,
        }
    }

    fn count_points(
        &self,
        session: &Session,
        theory: &Theory,
        report: &Mutex<Report>,
    ) -> Result<(), Error> {
        let settings = Tau::settings(&self.knowledge.tau, theory)?;
        let engines = Engines::new(theory, self.counting.engine()?);
        let outcome = self.knowledge.sizes().into_iter().try_for_each(|n| {
            session.budget.report(format!("counting at N = {n}"));
            let points = engines.points(n, &settings, &session.budget)?;
            lock(report).points.extend(points);
            Ok(())
        });
        let points = &lock(report).points;
        outcome.and(if points.is_empty() { Ok(()) } else { self.draw(theory, points, &[]) })
    }

    fn take_limits(
        &self,
        session: &Session,
        theory: &Theory,
        report: &Mutex<Report>,
    ) -> Result<(), Error> {
        if theory.queries.is_empty() {
            session.note("note: there is no query; add a `query` line, or ask one with `-q`");
        }
        let grid = Tau::grid(&self.knowledge.tau, theory)?;
        let unknown = |query| Limit::unknown(query, "The run ended before this was settled.");
        let open = |fixed: &Vec<_>| Setting {
            fixed: fixed.clone(),
            limits: theory.queries.iter().map(unknown).collect(),
        };
        lock(report).limits = Some(grid.iter().map(open).collect());

        let mut options =
            worlds_limit::Options { engine: self.counting.engine()?, ..Default::default() };
        options.effort = session.options.time.unwrap_or(options.effort) / grid.len() as u32;
        options.method = match self.method {
            MethodName::Auto => Method::Auto,
            MethodName::Direct => Method::Direct,
            MethodName::Maxent => Method::Maxent,
            MethodName::Extrapolate => Method::Extrapolate,
        };
        for (i, fixed) in grid.iter().enumerate() {
            options.tau.clone_from(fixed);
            let found = worlds_limit::limits(theory, &options, &session.budget)?;
            let mut report = lock(report);
            report.points.extend(found.points);
            report.limits.as_mut().expect("set above")[i].limits = found.limits;
        }
        if self.plot.is_some() {
            let mut points = Vec::new();
            for fixed in &grid {
                options.tau.clone_from(fixed);
                points.extend(worlds_limit::curves(theory, &options, &session.budget)?);
            }
            let report = lock(report);
            let only = report.limits.as_ref().filter(|all| all.len() == 1);
            self.draw(theory, &points, only.map_or(&[], |all| &all[0].limits))?;
        }
        Ok(session.budget.check()?)
    }

    fn draw(&self, theory: &Theory, points: &[Point], limits: &[Limit]) -> Result<(), Error> {
        let Some(path) = &self.plot else { return Ok(()) };
        write_file(path, |out| {
            Ok(out.write_all(plot::svg(&charts(theory, points, limits)).as_bytes())?)
        })
    }
}
