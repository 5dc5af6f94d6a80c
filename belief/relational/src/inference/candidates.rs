//! The peaks that hold nearly all the worlds in which the facts are true.
//!
//! Facts that have a positive probability at the highest peak only select among its worlds. Other facts
//! need an element that no typical world has, such as a member of a class that vanishes. The names in
//! them are then *pinned*: they become elements of their own, whose relations to the rest are
//! properties of the rest. That costs entropy at order N, so the peaks are found again.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;
use worlds_base::Meter;
use worlds_language::syntax::is_ground;
use worlds_language::{Const, Formula, Pred, Relation, Term};

use super::evidence::Evidence;
use super::extension::{Law, Scene};
use super::network::Weighed;
use super::typical::Typical;
use crate::halt::{Attempt, Halt, Obstacle, ensure};
use crate::logic::{Claim, Meaning, NormalForm, Scope, atoms, cases, partitions, slot};
use crate::model::Model;
use crate::optimum::{Path, Peak, Reading, Search};
use crate::proof::{Proof, is_concave, prove};
use crate::question::Question;
use crate::tuning::{BLOCK_STARTS, FIRST_STARTS, MAX_BLOCKS, MAX_PINNED, STARTS, TIE};

type Names = BTreeSet<Const>;

/// Some pinned names, and which of them coincide.
pub struct Pinning {
    pub names: Names,
    scope: Scope,
    sentences: Vec<Formula>,
}

/// A peak of one case of one pinning.
pub struct Candidate {
    search: Rc<Search>,
    peak: Peak,
    pub pinning: Rc<Pinning>,
}

/// The candidates of highest entropy among those at which the facts can be true.
pub struct Winners {
    /// Each with the weight of the facts, and the belief in some queries.
    pub tied: Vec<(Candidate, Weighed)>,
    /// Whether no higher peak can exist.
    pub is_global: bool,
    /// Whether larger tolerances would let another peak win.
    pub is_contested: bool,
}

impl Candidate {
    pub fn typical(&self) -> Typical<'_> {
        Typical { search: &self.search, peak: &self.peak }
    }

    pub fn evidence<'a>(&'a self, question: &'a Question) -> Evidence<'a> {
        let Pinning { scope, sentences, .. } = &*self.pinning;
        Evidence { question, typical: self.typical(), pinned: scope, sentences }
    }

    /// The claims that are left to be weighed as facts.
    pub fn facts<'a>(&self, question: &'a Question) -> Vec<&'a Claim> {
        question
            .prepared
            .claims
            .iter()
            .filter(|claim| !claim.names.is_subset(&self.pinning.names))
            .collect()
    }

    /// The entropy per element. A pinned element is not among the others, so their pairs are fewer.
    fn entropy(&self, reading: Reading) -> f64 {
        let pinned = self.search.model.form.pinned.len() as f64;
        self.peak[reading].value * (1.0 - 2.0 * pinned / self.search.program(reading).size)
    }

    /// Whether everything that the case says exists does so at this peak, or `None` if that is in doubt.
    fn has_examples(&self, question: &Question, meter: &mut Meter) -> Attempt<Option<bool>> {
        let (model, mut all) = (&self.search.model, Some(true));
        let law = Law { typical: self.typical(), form: &model.form, options: question.options };
        for (pred, meaning) in model.form.meanings.iter().enumerate() {
            if matches!(meaning, Meaning::AtLeast(..)) && model.case[pred] == Some(true) {
                match law.decide(Pred(pred), &[], &Scene::default(), meter)? {
                    Some(false) => return Ok(Some(false)),
                    found => all = all.and(found),
                }
            }
        }
        Ok(all)
    }

    /// The weight of some facts, unless it tends to 0 as N grows.
    fn weigh(
        &self,
        question: &Question,
        facts: &[&Claim],
        queries: &[&Formula],
        meter: &mut Meter,
    ) -> Attempt<Option<Weighed>> {
        let facts = facts.iter().map(|fact| &fact.formula).collect_vec();
        let weighed = self.evidence(question).weigh(&facts, queries, meter)?;
        Ok(weighed
            .filter(|Weighed { weight: [coarse, sharp, _], .. }| (*coarse / *sharp).ln() < 1.0))
    }

    /// The sets of names of which one must be pinned too, when the facts fail at this peak.
    fn remedies(&self, question: &Question, meter: &mut Meter) -> Attempt<Vec<Names>> {
        let loose = |claim: &&Claim| &claim.names - &self.pinning.names;
        let (mut certain, mut options) = (Names::new(), None);
        let all = self.facts(question);
        for (names, facts) in
            all.iter().copied().into_group_map_by(loose).into_iter().sorted_by(|a, b| a.0.cmp(&b.0))
        {
            if self.weigh(question, &facts, &[], meter)?.is_some() {
                continue;
            }
            if names.len() == 1 || facts.iter().any(|fact| fact.is_general) {
                certain.extend(names);
            } else {
                options.get_or_insert(names);
            }
        }
        if !certain.is_empty() {
            return Ok(vec![certain]);
        }
        let options = options.unwrap_or_else(|| all.iter().flat_map(loose).collect());
        ensure(options.len() <= MAX_PINNED, Obstacle::FiniteClass)?;
        Ok(options.into_iter().map(|name| Names::from([name])).collect())
    }
}

/// The search along one path of the tolerances.
pub struct Contest<'a> {
    question: &'a Question<'a>,
    path: &'a Path,
    tried: Vec<Names>,
    /// The candidates that have not been judged.
    open: Vec<Candidate>,
    is_global: bool,
}

impl<'a> Contest<'a> {
    /// The winners, with their beliefs in `queries`.
    pub fn run(
        question: &'a Question,
        path: &'a Path,
        queries: &[&Formula],
        meter: &mut Meter,
    ) -> Attempt<Winners> {
        let mut contest =
            Contest { question, path, tried: Vec::new(), open: Vec::new(), is_global: true };
        contest.pin(Names::new(), meter)?;
        let entropy = |candidate: &Candidate| candidate.entropy(Reading::Sharp);
        // The most entropy that a peak can have whose worlds were not weighed.
        let (mut tied, mut unweighed) = (Vec::<(Candidate, Weighed)>::new(), f64::NEG_INFINITY);
        while let Some(best) = contest.open.iter().map(entropy).position_max_by(f64::total_cmp) {
            if tied
                .first()
                .is_some_and(|(winner, _)| entropy(&contest.open[best]) < entropy(winner) - TIE)
            {
                break;
            }
            let candidate = contest.open.swap_remove(best);
            // A name that is pinned at no cost was typical, and these worlds are counted already.
            let names = &candidate.pinning.names;
            let is_within = |other: &Candidate| {
                other.pinning.names.len() < names.len() && other.pinning.names.is_subset(names)
            };
            if tied.iter().any(|(winner, _)| is_within(winner)) {
                continue;
            }
            if contest
                .open
                .iter()
                .any(|other| is_within(other) && entropy(other) > entropy(&candidate) - TIE)
            {
                let other = contest.open.iter().position(|other| {
                    is_within(other) && entropy(other) > entropy(&candidate) - TIE
                });
                let other = contest.open.swap_remove(other.expect("it was just found"));
                contest.open.push(candidate);
                contest.judge(other, queries, &mut tied, &mut unweighed, meter)?;
                continue;
            }
            contest.judge(candidate, queries, &mut tied, &mut unweighed, meter)?;
        }
        let (winner, _) = tied.first().ok_or(if unweighed.is_finite() {
            Obstacle::FiniteClass
        } else {
            Obstacle::NoOptimum
        })?;
        ensure(unweighed < entropy(winner) + TIE, Obstacle::FiniteClass)?;
        let is_contested = contest.open.iter().any(|rival| {
            rival.entropy(Reading::Loose) > winner.entropy(Reading::Loose) - TIE / 2.0
        });
        Ok(Winners { tied, is_global: contest.is_global, is_contested })
    }

    fn judge(
        &mut self,
        candidate: Candidate,
        queries: &[&Formula],
        tied: &mut Vec<(Candidate, Weighed)>,
        unweighed: &mut f64,
        meter: &mut Meter,
    ) -> Attempt<()> {
        let question = self.question;
        candidate.typical().audit()?;
        if !candidate.has_examples(question, meter)?.ok_or(Obstacle::FiniteClass)? {
            // An example would cost a factor that is exponential in N.
            *unweighed = unweighed.max(candidate.entropy(Reading::Sharp));
        } else if let Some(weighed) =
            candidate.weigh(question, &candidate.facts(question), queries, meter)?
        {
            tied.push((candidate, weighed));
        } else {
            let model = &candidate.search.model;
            ensure(
                !model.is_sparse() && !model.is_linked() && question.arity == 2,
                Obstacle::RareEvidence,
            )?;
            for more in candidate.remedies(question, meter)? {
                self.pin(&candidate.pinning.names | &more, meter)?;
            }
        }
        Ok(())
    }

    /// Adds the peaks of every case in which these names are pinned.
    fn pin(&mut self, names: Names, meter: &mut Meter) -> Attempt<()> {
        if self.tried.contains(&names) {
            return Ok(());
        }
        ensure(names.len() <= MAX_PINNED, Obstacle::FiniteClass)?;
        self.tried.push(names.clone());
        for blocks in partitions(names.len()) {
            let firsts = names
                .iter()
                .zip(&blocks)
                .unique_by(|entry| entry.1)
                .map(|entry| *entry.0)
                .collect_vec();
            let scope = names
                .iter()
                .zip(&blocks)
                .map(|(&name, &block)| (Term::Const(name), Term::Const(firsts[block])))
                .collect();
            let mut pinning = Pinning { names: names.clone(), scope, sentences: Vec::new() };
            let mut form = NormalForm { pinned: firsts, ..NormalForm::default() };
            let active = self.lower(&mut form, &mut pinning)?;
            let pinning = Rc::new(pinning);
            for case in cases(&form, &pinning.sentences, &active, meter)? {
                self.search(
                    &pinning,
                    &mut |blocks, meter| Model::new(&form, &case, &active, blocks, meter),
                    meter,
                )?;
            }
        }
        Ok(())
    }

    /// Lowers the claims whose names are all pinned, and returns the predicates that the model needs.
    fn lower(&self, form: &mut NormalForm, pinning: &mut Pinning) -> Attempt<Vec<Pred>> {
        let prepared = &self.question.prepared;
        for (pred, signature) in prepared.theory.vocabulary.predicates.iter().enumerate() {
            form.add_patterns(Pred(pred), signature.arity)?;
        }
        for claim in prepared.claims.iter().filter(|claim| claim.names.is_subset(&pinning.names)) {
            // An equality may hold at only some sizes, where other worlds take over at the rest.
            let mut is_exact = false;
            claim.formula.visit(&mut |inner| {
                is_exact |= matches!(inner, Formula::Compare(c) if c.relation == Relation::Equal
                    && self.question.options.fixed(c.tolerance).is_some_and(|tau| tau.is_zero()));
            });
            ensure(!is_exact, Obstacle::ExactEquality)?;
            form.statement = claim.statement;
            pinning.sentences.push(form.lower(&claim.formula, &pinning.scope)?);
        }
        form.statement = None;
        let stated =
            form.closure(pinning.sentences.iter().flat_map(atoms).map(|atom| atom.0), |_| true);
        let rows = if pinning.names.is_empty() {
            self.sparse_rows(form, stated.iter().copied())
        } else {
            Vec::new()
        };
        Ok(form.closure(stated.into_iter().chain(rows), |_| true).into_iter().collect())
    }

    /// The properties of a name's own edges that the facts and queries speak of. The zero-one law says
    /// nothing of those, so they must be part of a cell.
    fn sparse_rows(&self, form: &mut NormalForm, stated: impl Iterator<Item = Pred>) -> Vec<Pred> {
        let pairs = |form: &NormalForm, pred: Pred| {
            form.definiens(pred)
                .into_iter()
                .flat_map(atoms)
                .filter(|atom| atom.1.len() == 2)
                .collect_vec()
        };
        let counted =
            stated.filter(|pred| matches!(form.meanings[pred.0], Meaning::AtLeast(2.., _)));
        let bounded = counted.flat_map(|pred| pairs(form, pred)).collect_vec();
        if bounded.is_empty() {
            return Vec::new();
        }
        let prepared = &self.question.prepared;
        let facts =
            prepared.claims.iter().filter(|claim| claim.is_general && !claim.names.is_empty());
        let mut found = Vec::new();
        for formula in facts.map(|claim| &claim.formula).chain(&prepared.queries) {
            let mut scope = Scope::default();
            formula.visit_terms(&mut |term| {
                let next = slot(scope.len());
                if is_ground(term) {
                    scope.entry(term.clone()).or_insert(next);
                }
            });
            found.extend(form.lower(formula, &scope).iter().flat_map(atoms).map(|atom| atom.0));
        }
        let is_row = |pred: Pred| match form.meanings[pred.0] {
            Meaning::Atom(..) => true,
            Meaning::AtLeast(_, body) => {
                (form.bodies[body].arity, form.bodies[body].bound) == (1, 1)
                    && pairs(form, pred).iter().any(|atom| bounded.contains(atom))
            }
            Meaning::Side { .. } => false,
        };
        found.retain(|&pred| {
            form.arity(pred) == 1 && form.closure([pred], |_| true).into_iter().all(is_row)
        });
        found
    }

    /// The peaks that have only the cells of `support`. It is noted if there may be higher ones.
    fn peaks(
        &mut self,
        search: &Search,
        support: &[bool],
        blocks: usize,
        meter: &mut Meter,
    ) -> Attempt<Vec<Peak>> {
        let is_concave = |support: &[bool]| is_concave(&search.model, self.question, support);
        if is_concave(support) {
            return search.peaks(support, support, 1, meter);
        }
        // A few starts often find all that is needed for a proof.
        let mut peaks = Vec::new();
        for &starts in if blocks == 1 { &[FIRST_STARTS, STARTS][..] } else { &[BLOCK_STARTS] } {
            peaks.extend(search.peaks(support, support, starts, meter)?);
            peaks = search.once_each(peaks);
            match prove(search, self.question, support, &peaks, meter)? {
                Proof::Complete => return Ok(peaks),
                Proof::Faces(faces) if faces.iter().all(|face| is_concave(face)) => {
                    let found = faces.iter().map(|face| search.peaks(support, face, 1, meter));
                    return Ok(search.once_each(found.flatten_ok().try_collect()?));
                }
                _ => {}
            }
        }
        self.is_global = false;
        Ok(peaks)
    }

    /// Adds the peaks of one case. A linked case gets more hidden blocks until they stop helping.
    fn search(
        &mut self,
        pinning: &Rc<Pinning>,
        model: &mut dyn FnMut(usize, &mut Meter) -> Attempt<Model>,
        meter: &mut Meter,
    ) -> Attempt<()> {
        let mut best: Vec<Candidate> = Vec::new();
        let height = |found: &[Candidate]| {
            let optima = found.iter().filter(|candidate| candidate.peak[Reading::Sharp].is_optimum);
            optima
                .map(|candidate| candidate.entropy(Reading::Sharp))
                .fold(f64::NEG_INFINITY, f64::max)
        };
        for blocks in 1..=MAX_BLOCKS {
            let model = model(blocks, meter)?;
            let (supports, is_linked) = (model.supports()?, model.is_linked());
            if supports.is_empty() {
                return Ok(());
            }
            let (search, mut found) =
                (Rc::new(Search::new(model, self.question, self.path, meter)?), Vec::new());
            for support in &supports {
                let candidate = |peak| Candidate {
                    search: Rc::clone(&search),
                    peak,
                    pinning: Rc::clone(pinning),
                };
                found.extend(
                    self.peaks(&search, support, blocks, meter)?.into_iter().map(candidate),
                );
            }
            let has_risen = height(&found) > height(&best) + 10.0 * TIE;
            if has_risen || blocks == 1 {
                best = found;
            }
            // Two blocks can be no better than one where three are, as in a partial order.
            if !is_linked || !has_risen && blocks > 2 {
                best.retain(|candidate| !is_linked || candidate.peak[Reading::Sharp].is_optimum);
                self.open.extend(best);
                return Ok(());
            }
        }
        Err(Halt::Obstacle(Obstacle::ManyBlocks))
    }
}
