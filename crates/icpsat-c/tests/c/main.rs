//! The front end against the C compiler.
#![cfg(target_arch = "x86_64")]

mod against_compiler;
mod generator;
