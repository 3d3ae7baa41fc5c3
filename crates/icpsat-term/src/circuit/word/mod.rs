//! Arithmetic on words, which are natural numbers unless a signedness is given.

mod add;
mod divide;
mod multiply;
mod shift;
