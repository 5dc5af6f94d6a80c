//! The regions that can have the highest entropy, and whether there are any regions at all.

use std::rc::Rc;

use itertools::Itertools;
use worlds_base::Wide;

use super::curved::Climber;
use super::number::MACHINE_BITS;
use super::optimum::margin;
use super::paths::equal_setting;
use super::peak::{Peak, Sides};
use super::prop::Prop;
use super::region::Region;
use super::scenario::{Next, Scenario, explore};
use super::system::Setting;
use super::work::Work;
use super::{Attempt, Halt};

/// Scenarios that are not complete are judged by their entropy once this many have been completed.
const BEFORE_PRUNING: usize = 4;

pub struct Contest {
    pub regions: Vec<Rc<Region>>,
    /// Whether some scenario was left out for its lower entropy.
    pub had_losers: bool,
}

/// Whether the region has worlds at `setting` and all large sizes, which come near its ceiling.
fn is_dependable(work: &Work, region: &Rc<Region>, setting: &Setting) -> Attempt<bool> {
    if !region.regular || region.doubt.is_some() || !region.period(work)?.is_one() {
        return Ok(false);
    }
    if region.sides.is_empty() {
        return Ok(true);
    }
    let Some(optimum) = region.optimum(work, setting, MACHINE_BITS)? else { return Ok(false) };
    Ok(optimum.sharp && Peak::new(work, region.clone(), setting, optimum).sides()? == Sides::Slack)
}

/// Whether a region with rows that are not linear is found to have worlds at all large sizes.
fn meets_its_curves(work: &Work, region: &Region) -> Attempt<bool> {
    if region.sides.is_empty() || !region.period(work)?.is_one() {
        return Ok(false);
    }
    match Climber::new(work, region) {
        Err(Halt::Unsure(_)) => Ok(false),
        climber => climber?.finds_any(),
    }
}

/// `None` if the scenario is proved to have no worlds on any path.
fn region(work: &Work, scenario: &Scenario) -> Attempt<Option<Rc<Region>>> {
    let Some(region) = Region::new(work, scenario, &Setting::default())? else { return Ok(None) };
    let negated = scenario.rows.iter().filter(|row| !region.regular && !row.1);
    for tolerance in negated.filter_map(|(&row, _)| work.rows[row].tolerance).unique() {
        if Region::new(work, &scenario.sharing(work, Some(tolerance)), &equal_setting(work))?
            .is_none()
        {
            return Ok(None);
        }
    }
    Ok(Some(Rc::new(region)))
}

pub fn contest(work: &Work) -> Attempt<Contest> {
    let zero = Setting::default();
    let mut contest = Contest { regions: Vec::new(), had_losers: false };
    // The highest ceiling that is sure to be reached, among the first `judged` regions.
    let (mut floor, mut judged, mut completed) = (Wide::ZERO, 0, 0);
    let mut raise = |regions: &[Rc<Region>]| {
        for region in &regions[std::mem::replace(&mut judged, regions.len())..] {
            if let Some(ceiling) = region.ceiling(work)?
                && ceiling > floor
                && is_dependable(work, region, &zero)?
            {
                floor = ceiling;
            }
        }
        Attempt::Ok(floor * (Wide::ONE - margin(MACHINE_BITS)))
    };
    let loses = |region: &Region, floor: Wide| {
        Attempt::Ok(region.ceiling(work)?.is_some_and(|c| c < floor))
    };
    explore(work, |scenario, is_complete| {
        if is_complete {
            completed += 1;
            contest.regions.extend(region(work, scenario)?);
        } else if completed >= BEFORE_PRUNING {
            let relaxed = Scenario { evidence: Prop::TRUE, ..scenario.clone() };
            let Some(region) = Region::new(work, &relaxed, &zero)? else { return Ok(Next::Skip) };
            if loses(&region, raise(&contest.regions)?)? {
                contest.had_losers = true;
                return Ok(Next::Skip);
            }
        }
        Ok(Next::Split)
    })?;
    if contest.regions.len() > 1 {
        let floor = raise(&contest.regions)?;
        for region in std::mem::take(&mut contest.regions) {
            if loses(&region, floor)? {
                contest.had_losers = true
            } else {
                contest.regions.push(region)
            }
        }
    }
    Ok(contest)
}

/// Whether there are worlds at all large sizes on every path, or at none.
pub fn has_worlds(work: &Work) -> Attempt<Option<bool>> {
    let mut verdict = Some(false);
    explore(work, |scenario, is_complete| {
        let mut setting = Setting::default();
        if !is_complete {
            return Ok(Next::Split);
        }
        let Some(mut region) = region(work, scenario)? else {
            return Ok(Next::Skip);
        };
        if !region.regular && region.tolerances(work).all_equal() {
            setting = equal_setting(work);
            let Some(exact) = region.at(work, &setting)? else { return Ok(Next::Skip) };
            region = exact;
        }
        let has_worlds = is_dependable(work, &region, &setting)?
            || setting.is_zero() && meets_its_curves(work, &region)?;
        verdict = has_worlds.then_some(true);
        Ok(if verdict.is_some() { Next::Stop } else { Next::Skip })
    })?;
    Ok(verdict)
}
