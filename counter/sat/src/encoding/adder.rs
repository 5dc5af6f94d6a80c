//! A linear inequality as a sum in binary. Its size is linear in the bits of the coefficients.

use std::collections::VecDeque;

use dashu::base::BitTest;
use dashu::integer::UBig;
use itertools::Itertools;
use worlds_base::{Budget, Stop};

use super::{Signal, choose};
use crate::{Lit, Problem};

/// Defines `Σ terms ≥ bound`.
pub(super) fn at_least(
    terms: &[(UBig, Lit)],
    bound: &UBig,
    problem: &mut Problem,
    budget: &Budget,
) -> Result<Signal, Stop> {
    let total: UBig = terms.iter().map(|term| &term.0).sum();
    // Whether the digits so far are at least those of the bound.
    let mut holds = Signal::Constant(true);
    let mut column = VecDeque::new();
    for bit in 0..total.bit_len().max(bound.bit_len()) {
        budget.check()?;
        column.extend(terms.iter().filter(|term| term.0.bit(bit)).map(|term| term.1));
        let mut carries = VecDeque::new();
        while column.len() > 1 {
            let inputs = column.drain(..column.len().min(3)).collect_vec();
            column.push_back(parity(&inputs, problem));
            carries.push_back(at_least_two(&inputs, problem));
        }
        let digit = column.pop_front().map_or(Signal::Constant(false), Signal::Lit);
        holds = match bound.bit(bit) {
            true => choose(problem, digit, holds, Signal::Constant(false)),
            false => choose(problem, digit, Signal::Constant(true), holds),
        };
        column = carries;
    }
    Ok(holds)
}

fn parity(inputs: &[Lit], problem: &mut Problem) -> Lit {
    let output = problem.new_var().positive();
    for values in 0..1u32 << inputs.len() {
        let differ =
            inputs.iter().zip(0..).map(|(lit, place)| lit.signed(values >> place & 1 == 0));
        problem.add_clause(differ.chain([output.signed(values.count_ones() % 2 == 1)]));
    }
    output
}

fn at_least_two(inputs: &[Lit], problem: &mut Problem) -> Lit {
    let output = problem.new_var().positive();
    for [&a, &b] in inputs.iter().array_combinations() {
        problem.add_clause([!a, !b, output]);
    }
    for others in inputs.iter().copied().combinations(inputs.len() - 1) {
        problem.add_clause(others.into_iter().chain([!output]));
    }
    output
}
