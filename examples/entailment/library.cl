// A lending library. Reference works stay in, but for the ones on reserve for a course.
signature
blue,book,catalogued,lent,paperback,rare,reference,reserve

conditionals
library{
(lent|book),
(catalogued|book),
(book|reference),
(!lent|reference),
(reference|reserve),
(lent|reserve),
(book|paperback),
(lent|paperback),
(!lent|rare)
}
