//! The protocol on standard input and output, a line for each request, for a game engine.

use std::io::{self, BufRead, Read, Write};

use aem_play::protocol::MAX_REQUEST_BYTES;

use super::Host;

pub(crate) fn serve(host: &mut Host) -> anyhow::Result<()> {
    let mut input = io::stdin().lock();
    let mut line = Vec::new();
    while input.by_ref().take(MAX_REQUEST_BYTES + 1).read_until(b'\n', &mut line)? > 0 {
        if line.len() as u64 > MAX_REQUEST_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        if !line.trim_ascii().is_empty() {
            writeln!(io::stdout(), "{}", host.answer(&line))?;
        }
        line.clear();
    }
    Ok(())
}
