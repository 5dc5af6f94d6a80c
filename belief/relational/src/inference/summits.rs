//! The highest peaks of one case: the search, the attempt at a proof, and the number of hidden blocks.

use std::rc::Rc;

use itertools::Itertools;
use worlds_base::Meter;

use crate::halt::{Attempt, Obstacle, ensure};
use crate::model::Model;
use crate::optimum::{Path, Peak, Reading, Search};
use crate::proof::{Proof, is_concave, prove};
use crate::question::Question;
use crate::tuning::{BLOCK_STARTS, FIRST_STARTS, LEAST_HITS, MAX_BLOCKS, MORE_STARTS, STARTS, TIE};

/// The peaks of one model that may be its highest.
pub struct Summits {
    pub search: Rc<Search>,
    pub peaks: Vec<Peak>,
    /// Whether no higher peak can exist.
    pub is_global: bool,
}

impl Summits {
    /// The summits of a case whose model with so many hidden blocks is given by `model`, or `None` if it has
    /// no large world. A linked case gets more blocks until they stop helping.
    pub fn of_case(
        question: &Question,
        path: &Path,
        mut model: impl FnMut(usize, &mut Meter) -> Attempt<Model>,
        meter: &mut Meter,
    ) -> Attempt<Option<Self>> {
        let Some(mut best) = Summits::of_model(question, path, model(1, meter)?, meter)? else {
            return Ok(None);
        };
        if !best.search.model.is_linked() {
            return Ok(Some(best));
        }
        for blocks in 2..=MAX_BLOCKS {
            match Summits::of_model(question, path, model(blocks, meter)?, meter)? {
                Some(finer) if finer.height() > best.height() + 10.0 * TIE => best = finer,
                // Two blocks can be no better than one where three are, as in a partial order.
                _ if blocks == 2 => {}
                _ => {
                    best.peaks.retain(|peak| peak[Reading::Sharp].is_optimum);
                    return Ok(Some(best));
                }
            }
        }
        Err(Obstacle::ManyBlocks.into())
    }

    fn of_model(
        question: &Question,
        path: &Path,
        model: Model,
        meter: &mut Meter,
    ) -> Attempt<Option<Self>> {
        let supports = model.supports()?;
        if supports.is_empty() {
            return Ok(None);
        }
        let search = Rc::new(Search::new(model, question, path, meter)?);
        let mut summits = Summits { search, peaks: Vec::new(), is_global: true };
        for support in &supports {
            let peaks = summits.climb(question, support, meter)?;
            summits.peaks.extend(peaks);
        }
        Ok(Some(summits))
    }

    fn height(&self) -> f64 {
        Peak::greatest_height(&self.peaks).unwrap_or(f64::NEG_INFINITY)
    }

    /// The peaks that have only the cells of `support`. It is noted if there may be higher ones.
    fn climb(
        &mut self,
        question: &Question,
        support: &[bool],
        meter: &mut Meter,
    ) -> Attempt<Vec<Peak>> {
        let (search, model) = (&*self.search, &self.search.model);
        let is_concave = |support: &[bool]| is_concave(model, question, support);
        if is_concave(support) {
            return search.peaks(support, support, 1, meter);
        }
        if model.is_linked() {
            self.is_global = false;
            let has_blocks = model.cells.iter().any(|cell| cell.block > 0);
            return search.peaks(
                support,
                support,
                if has_blocks { BLOCK_STARTS } else { STARTS },
                meter,
            );
        }
        // A few starts often find all that is needed for a proof.
        let mut peaks = Vec::new();
        for starts in [FIRST_STARTS, STARTS, MORE_STARTS] {
            peaks.extend(search.peaks(support, support, starts, meter)?);
            peaks = search.once_each(peaks);
            match prove(search, question, support, &peaks, meter)? {
                Proof::Complete => return Ok(peaks),
                Proof::Faces(faces) if faces.iter().all(|face| is_concave(face)) => {
                    let found = faces.iter().map(|face| search.peaks(support, face, 1, meter));
                    return Ok(search.once_each(found.flatten_ok().try_collect()?));
                }
                _ if starts >= STARTS && is_well_trodden(&peaks) => break,
                _ => {}
            }
        }
        self.is_global = false;
        ensure(is_well_trodden(&peaks), Obstacle::ManyPeaks)?;
        Ok(peaks)
    }
}

/// Whether each of the highest peaks, which come first, was reached from several starts.
fn is_well_trodden(peaks: &[Peak]) -> bool {
    let points = peaks
        .iter()
        .map(|peak| (&peak[Reading::Loose], peak.hits))
        .filter(|(point, _)| point.is_optimum);
    let mut highest =
        points.take_while(|(point, _)| point.value > peaks[0][Reading::Loose].value - TIE);
    highest.all(|(_, hits)| hits >= LEAST_HITS)
}
