//! The lifted engine's interface, for a build in which no theory has a plan.

use worlds_base::{Budget, Diagnostic, Error, Wide};
use worlds_compiler::{Counts, Theory, Tolerances};

pub enum Plan {}

impl Plan {
    pub fn new(_: &Theory) -> Result<Plan, Diagnostic> {
        Err(Diagnostic::new("this build has no lifted engine"))
    }
    pub fn growth(&self) -> String {
        match *self {}
    }
    pub fn cost(&self, _: usize, _: &[Tolerances]) -> f64 {
        match *self {}
    }
    pub fn estimate_cost(&self, _: usize, _: &[Tolerances]) -> f64 {
        match *self {}
    }
    pub fn count(&self, _: usize, _: &[Tolerances], _: &Budget) -> Result<Vec<Counts>, Error> {
        match *self {}
    }
    pub fn estimate(
        &self,
        _: usize,
        _: &[Tolerances],
        _: &Budget,
    ) -> Result<Vec<Counts<Wide>>, Error> {
        match *self {}
    }
}
