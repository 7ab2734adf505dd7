//! Work in progress, as the editor shows it.

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::{self as lsp, WorkDoneProgress};

/// Takes a message and perhaps a percentage. The report ends when this is dropped.
pub(super) type Reporter = UnboundedSender<(String, Option<u32>)>;

pub(super) fn begin(
    client: &Client,
    token: lsp::NumberOrString,
    title: &str,
    can_cancel: bool,
) -> Reporter {
    let client = client.clone();
    let title = title.to_owned();
    let cancellable = Some(can_cancel);
    let (reporter, mut updates): (Reporter, _) = unbounded_channel();
    tokio::spawn(async move {
        let create = lsp::WorkDoneProgressCreateParams { token: token.clone() };
        client.send_request::<WorkDoneProgressCreate>(create).await.ok()?;
        let send = |progress| {
            let value = lsp::ProgressParamsValue::WorkDone(progress);
            client
                .send_notification::<Progress>(lsp::ProgressParams { token: token.clone(), value })
        };
        let (message, percentage) = updates.recv().await?;
        send(WorkDoneProgress::Begin(lsp::WorkDoneProgressBegin {
            title,
            cancellable,
            message: Some(message),
            percentage,
        }))
        .await;
        while let Some((message, percentage)) = updates.recv().await {
            send(WorkDoneProgress::Report(lsp::WorkDoneProgressReport {
                cancellable,
                message: Some(message),
                percentage,
            }))
            .await;
        }
        send(WorkDoneProgress::End(Default::default())).await;
        Some(())
    });
    reporter
}
