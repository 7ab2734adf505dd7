//! Serves the page and the protocol on loopback.
//!
//! Any site that the player visits can send requests here. So a request must name this host, which stops
//! DNS rebinding, and one that acts must come from this origin and be JSON, which no form can send.

use std::io::{Read, Write};
use std::net::Ipv4Addr;
use std::time::Instant;

use aem_play::protocol::MAX_REQUEST_BYTES;
use anyhow::{Context, anyhow};
use tiny_http::{Header, Method, Request, Response, Server};

use super::Host;

const JSON: &str = "application/json";
const ASSETS: [(&str, &str, &str); 8] = [
    ("/", "text/html", include_str!("../../assets/index.html")),
    ("/common.css", "text/css", include_str!("../../assets/common.css")),
    ("/style.css", "text/css", include_str!("../../assets/style.css")),
    ("/play.js", "text/javascript", include_str!("../../assets/play.js")),
    ("/dom.js", "text/javascript", include_str!("../../assets/dom.js")),
    ("/map.js", "text/javascript", include_str!("../../assets/map.js")),
    ("/pictures.js", "text/javascript", include_str!("../../assets/pictures.js")),
    ("/ratings.js", "text/javascript", include_str!("../../assets/ratings.js")),
];
const POLICY: &str = "default-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

pub(crate) fn serve(host: &mut Host, port: u16) -> anyhow::Result<()> {
    let server = Server::http((Ipv4Addr::LOCALHOST, port))
        .map_err(|why| anyhow!("cannot listen on port {port}: {why}"))?;
    let port = server.server_addr().to_ip().context("the server has no address")?.port();
    writeln!(std::io::stdout(), "Play at http://127.0.0.1:{port}/ and stop with Ctrl-C.")?;
    let mut due = Instant::now();
    let pace = host.pace.take();
    loop {
        let receive = |patience| match patience {
            Some(patience) => server.recv_timeout(patience).transpose(),
            None => Some(server.recv()),
        };
        let mut request = host.wait(&mut due, receive, |_| {})??;
        // The clock starts when someone has come.
        host.pace = pace;
        let (status, kind, body) = respond(host, &mut request, port);
        let headers = [
            ("Content-Type", &*format!("{kind}; charset=utf-8")),
            ("Content-Security-Policy", POLICY),
            ("X-Content-Type-Options", "nosniff"),
            ("Cache-Control", "no-store"),
        ];
        let mut response = Response::from_string(body).with_status_code(status);
        for (name, value) in headers {
            if let Ok(header) = Header::from_bytes(name, value) {
                response.add_header(header);
            }
        }
        // A tab that has been closed is no reason to stop.
        let _ = request.respond(response);
    }
}

fn respond(host: &mut Host, request: &mut Request, port: u16) -> (u16, &'static str, String) {
    let header = |name: &'static str| {
        request.headers().iter().find(|it| it.field.equiv(name)).map(|it| it.value.as_str())
    };
    let own = header("Host").filter(|named| {
        ["127.0.0.1", "localhost"].iter().any(|it| *named == format!("{it}:{port}"))
    });
    let refusal = |status, text: &str| (status, "text/plain", text.to_owned());
    if own
        .is_none_or(|own| header("Origin").is_some_and(|origin| origin != format!("http://{own}")))
    {
        return refusal(403, "This page answers only its own origin.");
    }
    match (request.method(), request.url()) {
        (Method::Post, "/api") if header("Content-Type").is_some_and(|it| it.starts_with(JSON)) => {
            let mut body = Vec::new();
            if request.as_reader().take(MAX_REQUEST_BYTES + 1).read_to_end(&mut body).is_err() {
                return refusal(400, "The request was cut short.");
            }
            match host.answer(&body) {
                Ok(answer) => (200, JSON, answer),
                Err(error) => refusal(500, &error.to_string()),
            }
        }
        (Method::Post, "/api") => refusal(415, "The request must be JSON."),
        (Method::Get, url) => {
            match ASSETS.iter().find(|(path, ..)| Some(*path) == url.split('?').next()) {
                Some(&(_, kind, text)) => (200, kind, text.to_owned()),
                None => refusal(404, "Not found."),
            }
        }
        _ => refusal(405, "Not allowed."),
    }
}
