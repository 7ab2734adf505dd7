//! The language server.
//!
//! One thread takes the messages in order, answers each request from what is known, and publishes
//! diagnostics whenever it has nothing else to read. So an answer is always about the text that its
//! question was about. Others work in the background, and send word through the same queue: the
//! `search_worker` grounds and searches, the `value_worker` works out values, the `repair_worker`
//! repairs, and the `scanner` watches the disk.

mod backend;
mod capabilities;
mod convert;
mod documents;
mod handlers;
mod progress;
mod publish;
mod repair_worker;
mod repairs;
mod scanner;
mod search_worker;
mod stamp;
mod state;
mod studies;
mod trainings;
mod transport;
mod value_worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use futures::future::poll_fn;
use futures::{SinkExt, StreamExt};
use tokio::sync::mpsc;
use tower_lsp::LspService;
use tower_lsp::jsonrpc::{Request, Response};
use tower_service::Service;

use self::backend::Backend;
use self::state::Shared;
use crate::commands::Status;

enum Message {
    Request(Request),
    Response(Response),
    /// Something in the background has changed the state.
    News,
    InputClosed,
}

pub(crate) fn run() -> anyhow::Result<Status> {
    // One core stays free for the author's keystrokes.
    let threads = std::thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).max(1));
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    let (sender, messages) = mpsc::unbounded_channel();
    let shared = Arc::new(Shared::new(sender.clone()));
    spawn("input", move || transport::read_all(&sender))?;
    for (name, work) in [
        ("search", search_worker::run as fn(&Shared)),
        ("values", value_worker::run),
        ("repairs", repair_worker::run),
        ("scanner", scanner::run),
    ] {
        let shared = shared.clone();
        spawn(name, move || work(&shared))?;
    }
    tokio::runtime::Builder::new_current_thread().build()?.block_on(serve(shared, messages))
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    std::thread::Builder::new()
        .name(name.to_owned())
        .stack_size(crate::STACK_BYTES)
        .spawn(work)
        .map(drop)
}

/// A bug costs one answer. The panic is in the log.
fn unless_it_panics<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok().flatten()
}

/// In place of tower-lsp's own loop, which lets handlers interleave, stops at the first malformed
/// message, and outlives `exit`.
async fn serve(
    shared: Arc<Shared>,
    mut messages: mpsc::UnboundedReceiver<Message>,
) -> anyhow::Result<Status> {
    let (mut service, socket) = LspService::build(|client| Backend::new(client, shared))
        .custom_method("window/workDoneProgress/cancel", Backend::cancel_progress)
        .finish();
    let (mut outgoing, mut replies) = socket.split();
    tokio::spawn(async move {
        while let Some(request) = outgoing.next().await {
            transport::write(&request);
        }
    });
    let mut is_shut_down = false;
    while let Some(message) = messages.recv().await {
        match message {
            Message::Request(request) if request.method() == "exit" => {
                return Ok(if is_shut_down { Status::Clean } else { Status::Findings });
            }
            Message::Request(request) => {
                is_shut_down |= request.method() == "shutdown";
                poll_fn(|context| service.poll_ready(context)).await?;
                if let Some(response) = service.call(request).await? {
                    transport::write(&response);
                }
            }
            Message::Response(response) => replies.send(response).await?,
            Message::News => {}
            Message::InputClosed => break,
        }
        if messages.is_empty() && !is_shut_down {
            service.inner().catch_up().await;
            // Lets that be written before the next answer.
            tokio::task::yield_now().await;
        }
    }
    Ok(Status::Clean)
}
