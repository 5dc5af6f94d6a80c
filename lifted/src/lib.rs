//! Counts the worlds of a theory in time polynomial in the domain size.
