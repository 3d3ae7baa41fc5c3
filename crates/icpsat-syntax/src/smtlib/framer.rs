//! Where commands end, in text that arrives piece by piece.
//!
//! Each byte is looked at once. Strings, quoted symbols and comments end where the lexer ends them.

/// Finds how much of a growing text consists of whole commands.
///
/// After each piece, read from `&text[..framer.whole(&text)]` until that gives `None`. When the pipe
/// closes, read from all of the text, which reports what is left unfinished.
#[derive(Clone, Debug, Default)]
pub struct Framer {
    scanned: usize,
    whole: usize,
    depth: usize,
    /// The byte that opened the string, quoted symbol or comment in which the scan stopped.
    opener: Option<u8>,
}

impl Framer {
    /// The length of `text` up to the end of its last whole command.
    ///
    /// The text must start with the text of the previous call.
    pub fn whole(&mut self, text: &str) -> usize {
        for &byte in &text.as_bytes()[self.scanned..] {
            self.scanned += 1;
            match (self.opener, byte) {
                (Some(b';'), b'\n' | b'\r') | (Some(b'"'), b'"') | (Some(b'|'), b'|') => self.opener = None,
                (None, b';' | b'"' | b'|') => self.opener = Some(byte),
                (None, b'(') => self.depth += 1,
                (None, b')') if self.depth > 1 => self.depth -= 1,
                (None, b')') => (self.depth, self.whole) = (0, self.scanned),
                _ => {}
            }
        }
        self.whole
    }
}
