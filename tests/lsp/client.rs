//! A small LSP client, around the real binary.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tower_lsp::lsp_types::Url;

/// Only so that a hang fails.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Client {
    pub(crate) process: Child,
    pub(crate) input: Option<ChildStdin>,
    messages: Receiver<Value>,
    _folder: TempDir,
    pub(crate) root: PathBuf,
    next_id: i64,
    /// The last `publishDiagnostics` for each file.
    pub(crate) published: HashMap<String, Value>,
    pub(crate) status: Value,
    /// The methods and parameters of whatever else the server has sent.
    pub(crate) log: Vec<(String, Value)>,
}

pub(crate) fn example(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(path))
        .expect("the example")
}

/// The UTF-16 position at which `needle` starts.
pub(crate) fn position(text: &str, needle: &str) -> Value {
    position_at(text, text.find(needle).expect("the text has it"))
}

pub(crate) fn position_at(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap_or_default();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

/// Those of an editor that has all that the server looks for.
fn full_capabilities() -> Value {
    let parameters = json!({ "parameterInformation": { "labelOffsetSupport": true } });
    json!({
        "experimental": { "aemStatus": true },
        "window": { "workDoneProgress": true, "showDocument": { "support": true } },
        "workspace": {
            "workspaceEdit": { "documentChanges": true, "resourceOperations": ["delete"] },
            "didChangeWatchedFiles": { "dynamicRegistration": true },
        },
        "textDocument": {
            "hover": { "contentFormat": ["markdown"] },
            "completion": { "completionItem": { "labelDetailsSupport": true } },
            "signatureHelp": { "signatureInformation": parameters },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } } },
        },
    })
}

impl Client {
    /// A server on a copy of an example, in a folder whose name needs escaping.
    pub(crate) fn on(world: &str) -> Self {
        Self::running(Command::new(env!("CARGO_BIN_EXE_aem")), world)
    }

    /// The same for an editor that has no optional feature but `workspace/applyEdit`.
    pub(crate) fn plain(world: &str) -> Self {
        let capabilities =
            json!({ "experimental": { "aemStatus": true }, "workspace": { "applyEdit": true } });
        Self::start(Command::new(env!("CARGO_BIN_EXE_aem")), world, &capabilities)
    }

    pub(crate) fn running(aem: Command, world: &str) -> Self {
        Self::start(aem, world, &full_capabilities())
    }

    fn start(mut aem: Command, world: &str, capabilities: &Value) -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let root = folder.path().join("mes histoires é #1");
        fs::create_dir(&root).expect("it is writable");
        let mut process =
            aem.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
        let mut output = BufReader::new(process.stdout.take().expect("a pipe"));
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).is_ok_and(|read| read > 0) {
                let length: usize = std::mem::take(&mut header)["Content-Length:".len()..]
                    .trim()
                    .parse()
                    .expect("a length");
                let mut body = vec![0; length + 2];
                output.read_exact(&mut body).expect("a body");
                let _ = sender.send(serde_json::from_slice(&body).expect("JSON"));
            }
        });
        let input = process.stdin.take();
        let mut client = Self {
            process,
            input,
            messages,
            _folder: folder,
            root,
            next_id: 0,
            published: HashMap::new(),
            status: Value::Null,
            log: Vec::new(),
        };
        for name in ["domain.pddl", "problem.pddl"] {
            client.write(name, &example(&format!("{world}/{name}")));
        }
        client.request(
            "initialize",
            json!({ "rootUri": client.url(""), "capabilities": capabilities }),
        );
        client.notify("initialized", json!({}));
        client
    }

    pub(crate) fn url(&self, name: &str) -> String {
        Url::from_file_path(self.root.join(name)).expect("an absolute path").into()
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        fs::write(self.root.join(name), text).expect("it is writable");
    }

    pub(crate) fn send_raw(&mut self, bytes: &[u8]) {
        self.input
            .as_mut()
            .expect("an open input")
            .write_all(bytes)
            .expect("the server is reading");
    }

    pub(crate) fn send_body(&mut self, body: &[u8]) {
        self.send_raw(
            &[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat(),
        );
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send_body(
            json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string().as_bytes(),
        );
    }

    /// The whole response.
    pub(crate) fn call(&mut self, method: &str, params: Value) -> Value {
        self.next_id += 1;
        self.send_body(
            json!({ "jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params })
                .to_string()
                .as_bytes(),
        );
        loop {
            let message = self.receive();
            if message["id"] == self.next_id && message["method"].is_null() {
                return message;
            }
        }
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        let response = self.call(method, params);
        assert!(response["error"].is_null(), "{method}: {response}");
        response["result"].clone()
    }

    /// A `textDocument/` request about a place in a file.
    pub(crate) fn ask(&mut self, method: &str, name: &str, position: &Value) -> Value {
        let params = json!({
            "textDocument": { "uri": self.url(name) }, "position": position, "range": { "start": position, "end": position },
            "context": { "diagnostics": [], "includeDeclaration": true, "triggerKind": 1, "isRetrigger": false },
            "newName": "renamed", "options": { "tabSize": 2, "insertSpaces": true },
        });
        self.request(&format!("textDocument/{method}"), params)
    }

    pub(crate) fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).expect("the server says something");
        let params = message["params"].clone();
        match message["method"].as_str() {
            Some("textDocument/publishDiagnostics") => drop(
                self.published.insert(params["uri"].as_str().expect("a URI").to_owned(), params),
            ),
            Some("aem/status") => self.status = params,
            method => self.log.push((method.unwrap_or("response").to_owned(), params)),
        }
        if message["method"].is_string() && !message["id"].is_null() {
            self.send_body(
                json!({ "jsonrpc": "2.0", "id": message["id"], "result": null })
                    .to_string()
                    .as_bytes(),
            );
        }
        message
    }

    pub(crate) fn wait_until(&mut self, is_so: impl Fn(&Self) -> bool) {
        while !is_so(self) {
            self.receive();
        }
    }

    /// The parameters of the next `method` from the server. The log starts afresh.
    pub(crate) fn expect(&mut self, method: &str) -> Value {
        self.wait_until(|it| it.log.iter().any(|(sent, _)| sent == method));
        self.log.drain(..).find(|(sent, _)| sent == method).expect("it has come").1
    }

    /// Waits for the engine to finish with everything that has been sent.
    pub(crate) fn settle(&mut self) {
        self.request("workspace/symbol", json!({ "query": "~" }));
        self.status = Value::Null;
        self.notify("workspace/didChangeConfiguration", json!({ "settings": {} }));
        self.wait_until(|client| client.status["busy"] == false);
    }

    pub(crate) fn open(&mut self, name: &str, text: &str) {
        self.open_buffer(&self.url(name), "pddl", text);
    }

    pub(crate) fn open_buffer(&mut self, url: &str, language: &str, text: &str) {
        let document = json!({ "uri": url, "languageId": language, "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// The code action at a place that has this title.
    pub(crate) fn action(&mut self, name: &str, place: &Value, title: &str) -> Value {
        let actions = self.ask("codeAction", name, place);
        let found = actions.as_array().into_iter().flatten().find(|it| it["title"] == title);
        found.unwrap_or_else(|| panic!("no `{title}` in {actions}")).clone()
    }

    /// Those that a code action makes in a file.
    pub(crate) fn edits(&self, action: &Value, name: &str) -> Vec<Value> {
        let changes = action["edit"]["documentChanges"].as_array().into_iter().flatten();
        let own = changes.filter(|it| it["textDocument"]["uri"] == self.url(name));
        own.filter_map(|it| it["edits"].as_array()).flatten().cloned().collect()
    }

    pub(crate) fn change(&mut self, name: &str, version: usize, changes: Value) {
        self.notify("textDocument/didChange", json!({ "textDocument": { "uri": self.url(name), "version": version }, "contentChanges": changes }));
    }

    pub(crate) fn diagnostics(&self, name: &str) -> Vec<Value> {
        self.published
            .get(&self.url(name))
            .and_then(|it| it["diagnostics"].as_array().cloned())
            .unwrap_or_default()
    }

    pub(crate) fn has(&self, name: &str, code: &str) -> bool {
        self.diagnostics(name).iter().any(|diagnostic| diagnostic["code"] == code)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
