//! Generates the HYS parser. The grammar is reached through a link, which `cargo package` follows.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    lalrpop::Configuration::new()
        .set_out_dir(std::env::var("OUT_DIR")?)
        .emit_rerun_directives(true)
        .process_file("hys.lalrpop")
}
