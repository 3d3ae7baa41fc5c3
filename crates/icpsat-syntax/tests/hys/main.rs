//! Reading and writing HYS.

mod errors;
mod files;
mod meaning;
mod writer;
