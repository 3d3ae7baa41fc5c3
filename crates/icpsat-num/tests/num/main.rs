//! Every operation against a definition that shares no code with it.

mod apfloat;
mod arrays;
mod decimal;
mod hardware;
mod ranks;
mod rational;
mod reals;
mod samples;
#[cfg(feature = "softfloat")]
mod softfloat;
mod sorts;
mod tiny;
mod vectors;
mod wide;
