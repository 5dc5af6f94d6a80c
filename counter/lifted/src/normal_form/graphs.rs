//! Removes functions. Each is replaced by its graph, a relation in which every tuple of arguments
//! has exactly one value.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use worlds_base::linalg::lcm;
use worlds_language::syntax::{flatten_functions, graph_axiom};
use worlds_language::{
    Const, Formula, Fresh, Func, OrderRelation, Pred, Quantity, Signature, Sort, Term, Theory, Var,
    Vocabulary,
};

use super::at_most_one::restate;
use super::relational::{Predicate, Relational};
use super::sort_inference::infer_sorts;
use crate::collections::connected;
use crate::tuning::{MAX_EXPANDED, MAX_EXPANSION};
use crate::{Obstacle, Reason};

/// The theory once for each way to treat its finite sorts, from the most promising down. Such a
/// sort can be expanded, so that a function into it becomes one predicate for each value. A
/// listed sort that is not expanded is counted like any other, and its members are constants
/// that differ.
pub fn relational_variants(theory: &Theory) -> Vec<Result<Relational, Obstacle>> {
    let vocabulary = &theory.vocabulary;
    let sorts = |wanted: &dyn Fn(Sort) -> bool| {
        (0..vocabulary.sorts.len()).map(Sort).filter(|&sort| wanted(sort)).collect()
    };
    let is_range = |sort| vocabulary.functions.iter().any(|function| function.result == sort);
    let is_listed = |sort| !vocabulary.is_symmetric(sort);
    let is_small = |sort| vocabulary.fixed_size(sort).is_some_and(|size| size <= MAX_EXPANDED);
    let is_attribute = |sort| is_listed(sort) && is_range(sort);
    let may_gain =
        |sort| is_attribute(sort) || is_small(sort) && (is_listed(sort) || is_range(sort));
    let length = theory.formulas().map(|it| expanded_length(it, vocabulary, &may_gain));
    let optional = (length.sum::<f64>() <= MAX_EXPANSION).then(|| sorts(&may_gain));
    let choices = [Some(sorts(&is_attribute)), optional, Some(Vec::new())].into_iter().flatten();
    // A choice that cannot be expanded is passed over. The last one needs no expanding.
    let variant = |chosen: Vec<Sort>| match chosen[..] {
        [] => Some(remove_functions(theory.clone())),
        _ => {
            let expanded = theory.expand_sorts(|sort| chosen.contains(&sort)).ok()?;
            Some(
                remove_functions(expanded)
                    .map(|variant| Relational { expanded: chosen, ..variant }),
            )
        }
    };
    choices.unique().filter_map(variant).collect()
}

fn remove_functions(theory: Theory) -> Result<Relational, Obstacle> {
    let theory = &infer_sorts(theory);
    let vocabulary = &theory.vocabulary;
    let plain = |signature: &Signature| Predicate::plain(signature.arguments.clone());
    let mut predicates = vocabulary.predicates.iter().map(plain).collect_vec();
    let statements = theory.statements.iter().chain(&theory.queries);
    let mut spans = statements.clone().map(|statement| statement.span.clone()).collect_vec();
    for (pred, yes, no) in &theory.weights {
        let denominator = lcm([yes.denominator(), no.denominator()]);
        predicates[pred.0].weights =
            [no, yes].map(|weight| weight.numerator() * (&denominator / weight.denominator()));
        predicates[pred.0].denominator = denominator;
    }
    // The graph of each function, and the first statement to use it.
    let mut graphs = BTreeMap::<Func, (Pred, usize)>::new();
    let mut fresh = Fresh::beyond(theory.formulas());
    let (mut knowledge, mut queries) = (Vec::new(), Vec::new());
    for (origin, statement) in statements.enumerate() {
        if statement.defines_order {
            continue;
        }
        let mut formula = statement.formula.clone();
        formula.rewrite(&mut |part| restate(part, vocabulary, &mut fresh));
        formula.rewrite(&mut miniscope);
        let mut graph = |function| {
            let next = Pred(vocabulary.predicates.len() + graphs.len());
            graphs.entry(function).or_insert((next, origin)).0
        };
        flatten_functions(&mut formula, vocabulary, |_| false, &mut graph, &mut fresh);
        let conjuncts = formula.conjuncts().iter().map(|part| (universal_value(part), origin));
        match origin < theory.statements.len() {
            true => knowledge.extend(conjuncts),
            false => queries.push(conjuncts.collect()),
        }
    }
    for (function, &(graph, origin)) in &graphs {
        let signature = &vocabulary.functions[function.0];
        predicates.resize(predicates.len().max(graph.0 + 1), Predicate::plain(Vec::new()));
        predicates[graph.0].sorts = [&signature.arguments[..], &[signature.result]].concat();
        knowledge.push((graph_axiom(graph, signature), origin));
    }
    let members =
        (0..vocabulary.constants.len()).map(Const).filter(|&c| vocabulary.member(c).is_some());
    let lists = members.into_group_map_by(|name| vocabulary.constants[name.0].result);
    let sorts = (0..vocabulary.sorts.len().max(1)).map(Sort);
    let members = sorts.clone().map(|sort| lists.get(&sort).map_or(0, Vec::len)).collect();
    for (sort, members) in lists.into_iter().sorted() {
        knowledge.push((Formula::Distinct(members), spans.len()));
        spans.push(vocabulary.sorts[sort.0].span.clone());
    }
    let (x, y) = (Var::new(0), Var::new(1));
    for &(pred, relation) in &theory.order {
        let holds = match relation {
            OrderRelation::AtOrBefore => Formula::Bool(true),
            OrderRelation::Predecessor(_) => Formula::Bool(false),
            OrderRelation::CircularPredecessor => {
                Formula::Counting(Quantity::AtMost(1), vec![y], Box::new(Formula::Bool(true)))
            }
        };
        let diagonal = Formula::Atom(pred, vec![Term::Var(x); 2]).iff(holds);
        knowledge.push((Formula::Forall(vec![x], Box::new(diagonal)), 0));
    }
    let functions = vocabulary.functions.iter().enumerate();
    let free = functions.filter(|&(index, _)| !graphs.contains_key(&Func(index)));
    let relational = Relational {
        predicates,
        entangled: BTreeSet::new(),
        free_functions: free.map(|(_, function)| function.clone()).collect(),
        graphs: graphs.iter().map(|(&function, entry)| (function, entry.0)).collect(),
        expanded: Vec::new(),
        constants: vocabulary.constants.iter().map(|constant| constant.result).collect(),
        domain: Vocabulary { sorts: vocabulary.sorts.clone(), ..Vocabulary::default() },
        sizes: sorts.map(|sort| vocabulary.fixed_size(sort)).collect(),
        members,
        spans,
        order: theory.order.clone(),
        knowledge,
        queries,
    };
    let signatures = relational.predicates.iter().map(|predicate| &predicate.sorts);
    let mut signatures = signatures.chain(relational.free_functions.iter().map(|f| &f.arguments));
    let fits = signatures.try_for_each(|sorts| relational.check_tuples(sorts.iter().copied()));
    // A slot holds its sort in 16 bits.
    let fits = fits.and(u16::try_from(relational.sizes.len()).or(Err(Reason::TooDeep)));
    fits.map(|_| relational).map_err(|reason| Obstacle { reason, span: None })
}

/// The number of subformulas once the quantifiers over some sorts have been written out.
fn expanded_length(
    formula: &Formula,
    vocabulary: &Vocabulary,
    chosen: &dyn Fn(Sort) -> bool,
) -> f64 {
    let mut length = 1.0;
    formula.children(|bound, child| {
        let sorts = bound.iter().map(|var| var.sort).filter(|&sort| chosen(sort));
        let copies: f64 = sorts.map(|sort| vocabulary.size(sort, 1) as f64).product();
        length += copies * expanded_length(child, vocabulary, chosen);
    });
    length
}

/// Miniscoping: gives each independent part of a long `exists` over a conjunction, or `forall` over
/// a disjunction, its own quantifier. Variables in one list cost a case for each way that they can
/// coincide.
fn miniscope(formula: &mut Formula) {
    let is_exists = matches!(formula, Formula::Exists(..));
    let (Formula::Exists(vars, body) | Formula::Forall(vars, body)) = formula else { return };
    let parts = match (is_exists, &**body) {
        (true, Formula::And(parts)) | (false, Formula::Or(parts)) if vars.len() > 3 => {
            parts.clone()
        }
        (false, Formula::Not(inner)) if vars.len() > 3 => {
            inner.conjuncts().iter().map(|part| !part.clone()).collect()
        }
        _ => return,
    };
    let join = |parts| if is_exists { Formula::all(parts) } else { Formula::any(parts) };
    let bound = |part: &Formula| {
        part.free_vars().into_iter().filter(|var| vars.contains(var)).collect::<Vec<_>>()
    };
    let quantify = if is_exists { Formula::Exists } else { Formula::Forall };
    let groups = connected(parts, bound).into_iter().map(join).map(|part| match bound(&part) {
        own if own.is_empty() => part,
        own => quantify(own, Box::new(part)),
    });
    *formula = join(groups.collect());
}

/// Rewrites `forall x exists z (F(t, z) and φ)`, where `z` stands for the value of a function, as
/// `forall x, z (F(t, z) -> φ)`. There is exactly one value, so it needs no search for a witness.
fn universal_value(formula: &Formula) -> Formula {
    if let Formula::Forall(outer, body) = formula
        && let Formula::Exists(inner, body) = &**body
        && let (&[value], Formula::And(parts)) = (&inner[..], &**body)
        && let [edge, rest] = &parts[..]
        && value.index > Var::RESERVED.index
    {
        let body = Formula::Or(vec![!edge.clone(), rest.clone()]);
        return Formula::Forall([&outer[..], &[value]].concat(), Box::new(body));
    }
    formula.clone()
}
