//! A proof that there are worlds at all large sizes, from one small world.
//!
//! Each element of a small *template* is blown up into indistinguishable copies: about N of them
//! for a common element, and N / log N for a rare one. Truth without equality is unchanged. A
//! proportion tends to its value among the template's tuples in the class that have the fewest rare
//! members, so a comparison that is exact there holds for any tolerance once N is large.

use dashu::rational::RBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Stop};
use worlds_symmetric::find_world;
use worlds_language::{
    Formula, Pred, Proportion, Signature, Statement, Symbol, Term, Theory, Tolerance, Tolerances,
    Var,
};

use crate::statistic::{Interval, Statistic};
use worlds_language::syntax::{
    contains, has_subterm, is_connective, is_identity, is_inequality, map_children, normalise,
    rewrite_compared,
};
use worlds_method::Part;

/// The sizes of template that are tried.
const SIZES: [usize; 8] = [1, 2, 3, 4, 5, 6, 8, 10];
/// What the search at one size gets for each statement, besides its share of the effort.
const STEPS_PER_STATEMENT: u64 = 20_000;
/// The longest subscript that is translated.
const MAX_SUBSCRIPT: usize = 4;
/// The most comparisons on a path into a formula. Each multiplies the size of the translation.
const MAX_DEPTH: usize = 2;

/// Whether a template is found.
pub fn exists(part: &Part, budget: &Budget) -> bool {
    let Some(theory) = translate(part) else { return false };
    // A fixed tolerance is narrowed, to leave room for the error at finite sizes.
    let fixed = |i| part.options.least(Some(Tolerance(i)));
    let narrow = RBig::from(99u8) / RBig::from(100u8);
    let tau = Tolerances((0..theory.tolerances.len()).map(|i| fixed(i) * &narrow).collect());
    let share = part.options.steps() / 600 + STEPS_PER_STATEMENT * theory.statements.len() as u64;
    SIZES
        .iter()
        .take_while(|_| budget.check() != Err(Stop::Steps))
        .any(|&n| matches!(find_world(&theory, n, &tau, &budget.with_steps(share)), Ok(Some(_))))
}

/// A theory whose worlds are templates for the part.
fn translate(part: &Part) -> Option<Theory> {
    let mut theory = Theory { statements: Vec::new(), ..part.theory.clone() };
    let rare = Pred(theory.vocabulary.predicates.len());
    theory.vocabulary.predicates.push(Signature::new("rare".to_owned(), 1));
    let common = Formula::Exists(
        vec![Var::new(0)],
        Box::new(!Formula::Atom(rare, vec![Term::Var(Var::new(0))])),
    );
    let mut translator = Translator { part, rare, demands: vec![common] };
    let free = free_statistics(part);
    let equates = part.theory.statements.iter().any(|statement| is_identity(&statement.formula));
    for (i, statement) in part.theory.statements.iter().enumerate() {
        let formula = match &statement.formula {
            // Constants name different copies, unless some must name the same.
            formula if is_inequality(formula) && !equates => continue,
            formula if is_inequality(formula) || is_identity(formula) => formula.clone(),
            _ if free.binary_search(&i).is_ok() => continue,
            formula => translator.formula(formula, Some(true), 0)?,
        };
        let formulas = translator.demands.drain(..).chain([formula]);
        theory
            .statements
            .extend(formulas.map(|f| Statement::new(normalise(f), statement.span.clone())));
    }
    Some(theory)
}

/// The statistics that can be met after the blow-up, whatever their numbers: those on one proportion
/// whose target occurs nowhere else, and has an atom for each tuple of a class that is large or empty.
fn free_statistics(part: &Part) -> Vec<usize> {
    let statements = &part.theory.statements;
    let mut uses = FxHashMap::<Symbol, Vec<usize>>::default();
    for (i, statement) in statements.iter().enumerate() {
        statement
            .formula
            .symbols()
            .into_iter()
            .for_each(|symbol| uses.entry(symbol).or_default().push(i));
    }
    let statistic = |&i: &usize| match &statements[i].formula {
        Formula::Compare(comparison) => Statistic::of(comparison),
        _ => None,
    };
    let is_free = |symbol: &Symbol, uses: &[usize]| {
        let statistics: Vec<_> = uses.iter().map(statistic).collect::<Option<_>>()?;
        let Proportion { vars, body, condition } =
            statistics.iter().map(|s| s.proportion).all_equal_value().ok()?;
        let target = if let Formula::Not(inner) = body { &**inner } else { body };
        let Formula::Atom(pred, terms) = target else { return None };
        let bounds = statistics.iter().map(|statistic| statistic.bounds(true, &RBig::ZERO));
        let bounds = bounds.fold(Interval::UNIT, |all, bounds| all.meet(&bounds));
        let is_loose = |s: &Statistic| part.options.fixed(s.tolerance) != Some(RBig::ZERO);
        let singles_out = |f: &Formula| {
            matches!(f, Formula::Equal(..) | Formula::Counting(..) | Formula::Compare(_))
        };
        Some(
            Symbol::Pred(*pred) == *symbol
                && vars.iter().all(|&var| terms.contains(&Term::Var(var)))
                && !condition.symbols().contains(symbol)
                && !contains(condition, singles_out)
                && bounds.lower <= bounds.upper
                && (!bounds.is_settled() || statistics.iter().all(is_loose)),
        )
    };
    let free = uses.iter().filter(|(symbol, uses)| is_free(symbol, uses) == Some(true));
    free.flat_map(|(_, uses)| uses).copied().sorted().collect()
}

struct Translator<'a> {
    part: &'a Part,
    rare: Pred,
    /// Closed formulas on which the translation so far relies.
    demands: Vec<Formula>,
}

impl Translator<'_> {
    /// A formula of the template that gives the original, in a large blow-up, the value `wanted`
    /// whenever it has that value itself. With `None` the two are equivalent.
    fn formula(
        &mut self,
        formula: &Formula,
        wanted: Option<bool>,
        depth: usize,
    ) -> Option<Formula> {
        let inner = match formula {
            Formula::Equal(..) => {
                return wanted
                    .map(|equal| if equal { Formula::Bool(false) } else { formula.clone() });
            }
            Formula::Counting(..) | Formula::Distinct(_) => return None,
            Formula::Compare(_) => return self.comparison(formula, wanted, depth),
            Formula::Not(_) => wanted.map(|wanted| !wanted),
            Formula::Iff(..) => None,
            _ => wanted,
        };
        map_children(formula, |child| self.formula(child, inner, depth))
    }

    fn comparison(
        &mut self,
        formula: &Formula,
        wanted: Option<bool>,
        depth: usize,
    ) -> Option<Formula> {
        let Formula::Compare(comparison) = formula else { return None };
        match self.part.options.fixed(comparison.tolerance) {
            _ if depth == MAX_DEPTH => return None,
            Some(tau) if tau.is_zero() => {
                return self.formula(&Statistic::of(comparison)?.universal()?, wanted, depth);
            }
            Some(_) if wanted != Some(true) => return None,
            _ => {}
        }
        let (mut translated, mut complete) = (formula.clone(), true);
        rewrite_compared(&mut translated, |proportion| {
            match self.proportion(proportion, depth + 1) {
                Some(leading) => *proportion = leading,
                None => complete = false,
            }
        });
        complete.then_some(translated)
    }

    /// The proportion among the tuples that have the most copies.
    fn proportion(&mut self, proportion: &Proportion, depth: usize) -> Option<Proportion> {
        let vars = &proportion.vars;
        let body = self.generic(&proportion.body, vars, depth)?;
        let class = self.generic(&proportion.condition, vars, depth)?;
        let some = |formula: Formula| Formula::Exists(vars.clone(), Box::new(formula));
        if contains(&proportion.condition, |inner| matches!(inner, Formula::Equal(..))) {
            // Tuples with coincidences are negligible only if the class has others.
            let inhabited = some(class.clone());
            self.demands.push(match Vec::from_iter(inhabited.free_vars()) {
                free if free.is_empty() => inhabited,
                free => Formula::Forall(free, Box::new(inhabited)),
            });
        }
        let is_rare = |&var: &Var| Formula::Atom(self.rare, vec![Term::Var(var)]);
        let fewest = (1..=vars.len()).map(|count| {
            let sets = vars.iter().map(is_rare).combinations(count);
            let so_many = Formula::any(sets.map(Formula::all));
            so_many.clone().implies(!some(Formula::all([class.clone(), !so_many])))
        });
        (vars.len() <= MAX_SUBSCRIPT).then(|| Proportion {
            vars: vars.clone(),
            body,
            condition: Formula::all(fewest.chain([class.clone()])),
        })
    }

    /// The formula for nearly all copies of a tuple: those at which no counted variable equals a
    /// term that does not depend on it.
    fn generic(&mut self, formula: &Formula, vars: &[Var], depth: usize) -> Option<Formula> {
        let misses = |a: &Term, b: &Term| {
            matches!(a, Term::Var(var) if vars.contains(var)) && !has_subterm(b, |inner| inner == a)
        };
        match formula {
            Formula::Equal(a, b) if misses(a, b) || misses(b, a) => Some(Formula::Bool(false)),
            _ if is_connective(formula) => {
                map_children(formula, |child| self.generic(child, vars, depth))
            }
            _ if contains(formula, |inner| matches!(inner, Formula::Equal(..))) => None,
            _ => self.formula(formula, None, depth),
        }
    }
}
