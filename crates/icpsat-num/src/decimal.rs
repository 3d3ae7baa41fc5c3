//! Floats as decimal text.

use std::fmt;

use crate::{Float, Format};

/// A decimal that reads back exactly, or `-0.0`, `inf`, `-inf`, `nan`.
impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.format() {
            _ if self.is_nan() => f.write_str("nan"),
            Format::SINGLE => write!(f, "{:?}", self.to_f64() as f32),
            _ => write!(f, "{:?}", self.to_f64()),
        }
    }
}
