//! Messages on standard input and output.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;
use tower_lsp::jsonrpc::{Error, ErrorCode, Id, Response};

use super::Message;

pub(super) fn write(message: &impl Serialize) {
    if let Ok(body) = serde_json::to_string(message) {
        let mut out = io::stdout().lock();
        // If the editor is gone, its input closes next.
        let _ = out.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
        let _ = out.flush();
    }
}

pub(super) fn read_all(queue: &UnboundedSender<Message>) {
    let mut input = io::stdin().lock();
    while let Some(body) = read_body(&mut input) {
        match decode(&body) {
            Ok(decoded) => drop(queue.send(decoded)),
            Err((id, code)) => write(&Response::from_error(id, Error::new(code))),
        }
    }
    let _ = queue.send(Message::InputClosed);
}

/// Skips whatever comes before a `Content-Length`. `None` at the end of the input.
fn read_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    for line in input.by_ref().split(b'\n') {
        let line = String::from_utf8_lossy(&line.ok()?).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse::<u64>().ok();
        } else if line.trim().is_empty() && length.is_some() {
            break;
        }
    }
    let mut body = Vec::new();
    let read = input.take(length?).read_to_end(&mut body).ok()?;
    (Some(read as u64) == length).then_some(body)
}

fn decode(body: &[u8]) -> Result<Message, (Id, ErrorCode)> {
    let mut message: Value =
        serde_json::from_slice(body).map_err(|_| (Id::Null, ErrorCode::ParseError))?;
    let id = serde_json::from_value(message["id"].clone()).unwrap_or(Id::Null);
    // Clients send these with `shutdown`, and tower-lsp refuses them.
    let has_no_params =
        message.get("params").is_some_and(Value::is_null) || message["method"] == "shutdown";
    if has_no_params && let Some(fields) = message.as_object_mut() {
        fields.remove("params");
    }
    let decoded = match message.get("method") {
        Some(_) => serde_json::from_value(message).map(Message::Request),
        None => serde_json::from_value(message).map(Message::Response),
    };
    decoded.map_err(|_| (id, ErrorCode::InvalidRequest))
}
