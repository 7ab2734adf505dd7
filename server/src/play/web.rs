//! Serves the page and the protocol on loopback.
//!
//! Any site that the player visits can send requests here. So a request must name a loopback host, which
//! stops DNS rebinding, and one that acts must come from that origin and be JSON, which no form can send.
//! A forwarded port has another number, so any will do. Behind a proxy the host is another too, and
//! the request must then start with the secret of the address that was printed.
//!
//! Each request is read and answered on a thread of its own, so that one that stalls holds up no other.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::Ipv4Addr;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use aem_play::protocol::MAX_REQUEST_BYTES;
use anyhow::{Context, anyhow};
use tiny_http::{Header, Method, Request, Response, Server};

use super::Host;

/// A game in real time stands still once no page has asked after it for so long.
const MAX_LAG: Duration = Duration::from_secs(1);
const JSON: &str = "application/json";
const ASSETS: [(&str, &str, &str); 11] = [
    ("/", "text/html", include_str!("../../assets/index.html")),
    ("/common.css", "text/css", include_str!("../../assets/common.css")),
    ("/style.css", "text/css", include_str!("../../assets/style.css")),
    ("/play.js", "text/javascript", include_str!("../../assets/play.js")),
    ("/game.js", "text/javascript", include_str!("../../assets/game.js")),
    ("/welcome.js", "text/javascript", include_str!("../../assets/welcome.js")),
    ("/viewport.js", "text/javascript", include_str!("../../assets/viewport.js")),
    ("/dom.js", "text/javascript", include_str!("../../assets/dom.js")),
    ("/map.js", "text/javascript", include_str!("../../assets/map.js")),
    ("/pictures.js", "text/javascript", include_str!("../../assets/pictures.js")),
    ("/ratings.js", "text/javascript", include_str!("../../assets/ratings.js")),
];
const POLICY: &str = "default-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

/// A request of the protocol, and where its answer goes.
type Call = (Vec<u8>, Sender<String>);

pub(crate) fn serve(host: &mut Host, port: u16) -> anyhow::Result<()> {
    let server = Server::http((Ipv4Addr::LOCALHOST, port))
        .map_err(|why| anyhow!("cannot listen on port {port}: {why}"))?;
    let port = server.server_addr().to_ip().context("the server has no address")?.port();
    let secret = format!("/{:016x}", getrandom::u64().map_err(|why| anyhow!("{why}"))?);
    writeln!(std::io::stdout(), "Play at http://127.0.0.1:{port}{secret}/ and stop with Ctrl-C.")?;
    let (caller, calls) = mpsc::channel::<Call>();
    thread::spawn(move || {
        for request in server.incoming_requests() {
            let (secret, caller) = (secret.clone(), caller.clone());
            thread::spawn(move || attend(request, &secret, &caller));
        }
    });
    let mut due = HashMap::new();
    for (request, answers) in calls {
        // A tab that has been closed is no reason to stop.
        let _ = answers.send(host.answer(&request));
        keep_time(host, &mut due)?;
    }
    Ok(())
}

/// In real time, makes the replies that are `due` in the game that a page has just asked after.
fn keep_time(host: &mut Host, due: &mut HashMap<String, Instant>) -> anyhow::Result<()> {
    let Some(pace) = host.pace else { return Ok(()) };
    let now = Instant::now();
    let due = due.entry(host.session.id().to_owned()).or_insert(now + pace);
    if host.session.is_paused() || *due + MAX_LAG < now {
        *due = now + pace;
    }
    while *due <= now && now.elapsed() < MAX_LAG {
        host.session.reply();
        host.save()?;
        *due += pace;
    }
    Ok(())
}

fn attend(mut request: Request, secret: &str, caller: &Sender<Call>) {
    let (status, kind, body) = respond(&mut request, secret, caller);
    let headers = [
        ("Content-Type", &*format!("{kind}; charset=utf-8")),
        ("Content-Security-Policy", POLICY),
        ("X-Content-Type-Options", "nosniff"),
        ("Referrer-Policy", "same-origin"),
        ("Cache-Control", "no-store"),
    ];
    let mut response = Response::from_string(body).with_status_code(status);
    for (name, value) in headers {
        if let Ok(header) = Header::from_bytes(name, value) {
            response.add_header(header);
        }
    }
    let _ = request.respond(response);
}

fn header<'r>(request: &'r Request, name: &'static str) -> Option<&'r str> {
    request.headers().iter().find(|it| it.field.equiv(name)).map(|it| it.value.as_str())
}

fn is_from_loopback(request: &Request) -> bool {
    let Some(host) = header(request, "Host") else { return false };
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    ["127.0.0.1", "localhost", "[::1]"].contains(&name.map_or(host, |(name, _)| name))
        && header(request, "Origin").is_none_or(|origin| origin == format!("http://{host}"))
}

fn respond(
    request: &mut Request,
    secret: &str,
    caller: &Sender<Call>,
) -> (u16, &'static str, String) {
    let refusal = |status, text: &str| (status, "text/plain", text.to_owned());
    let path = request.url().split('?').next().unwrap_or_default();
    // A page that outlives a restart has the old secret, which on loopback does no harm.
    let (first, rest) = path.split_at_checked(secret.len()).unwrap_or_default();
    let has_secret = rest.starts_with('/') && first.chars().skip(1).all(|c| c.is_ascii_hexdigit());
    if first != secret && !is_from_loopback(request) {
        return refusal(403, "Open the address that `aem play` printed.");
    }
    let is_json = header(request, "Content-Type").is_some_and(|it| it.starts_with(JSON));
    match (request.method(), if has_secret { rest } else { path }) {
        (Method::Post, "/api") if is_json => {
            let mut body = Vec::new();
            if request.as_reader().take(MAX_REQUEST_BYTES + 1).read_to_end(&mut body).is_err() {
                return refusal(400, "The request was cut short.");
            }
            let (answers, answer) = mpsc::channel();
            match caller.send((body, answers)).ok().and_then(|()| answer.recv().ok()) {
                Some(answer) => (200, JSON, answer),
                None => refusal(500, "`aem play` has stopped."),
            }
        }
        (Method::Post, "/api") => refusal(415, "The request must be JSON."),
        (Method::Get, path) => match ASSETS.iter().find(|(own, ..)| *own == path) {
            Some(&(_, kind, text)) => (200, kind, text.to_owned()),
            None => refusal(404, "Not found."),
        },
        _ => refusal(405, "Not allowed."),
    }
}
