//! A loopback HTTP server that records its calls, and can hold them so that a test knows which are in flight.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::Value;

use super::{stand_in, wait_until};

#[derive(Clone, Debug)]
pub struct Call {
    /// How many calls came before it.
    pub index: usize,
    pub target: String,
    /// With names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

#[derive(Clone)]
pub struct Response {
    status: u16,
    headers: String,
    body: Vec<u8>,
}

impl Response {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status,
            headers: String::new(),
            body: body.into(),
        }
    }

    pub fn ok(body: Value) -> Self {
        Self::new(200, body.to_string())
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }
}

type Handler = Arc<dyn Fn(&Call) -> Option<Response> + Send + Sync>;

struct State {
    handler: Handler,
    calls: Vec<Call>,
    /// The index of the first call that is left in flight.
    held_from: usize,
    is_closed: bool,
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

pub struct Server {
    pub url: String,
    shared: Arc<Shared>,
}

impl Server {
    pub fn start() -> Self {
        Self::listen(None)
    }

    /// A server that speaks HTTPS, with the certificate and the key in these PEM files.
    pub fn start_with_tls(certificate: &Path, key: &Path) -> Self {
        let chain = vec![CertificateDer::from_pem_file(certificate).unwrap()];
        let key = PrivateKeyDer::from_pem_file(key).unwrap();
        #[expect(deprecated, reason = "ring is the provider that the binary uses")]
        let provider = rustls::crypto::ring::default_provider();
        let config = ServerConfig::builder_with_provider(provider.into());
        let config = config
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth();
        Self::listen(Some(Arc::new(config.with_single_cert(chain, key).unwrap())))
    }

    fn listen(tls: Option<Arc<ServerConfig>>) -> Self {
        let scheme = if tls.is_some() { "https" } else { "http" };
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let state = State {
            handler: Arc::new(|_| None),
            calls: Vec::new(),
            held_from: usize::MAX,
            is_closed: false,
        };
        let shared = Arc::new(Shared {
            state: Mutex::new(state),
            changed: Condvar::new(),
        });
        let server = Self {
            url: format!("{scheme}://{}", listener.local_addr().unwrap()),
            shared: Arc::clone(&shared),
        };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if shared.state().is_closed {
                    break;
                }
                let shared = Arc::clone(&shared);
                let session = tls.clone().map(|config| ServerConnection::new(config).unwrap());
                // A client that was killed leaves a broken connection, which is no fault of the server's.
                std::thread::spawn(move || match session {
                    Some(session) => serve(StreamOwned::new(session, stream), &shared).ok(),
                    None => serve(stream, &shared).ok(),
                });
            }
        });
        server
    }

    /// Where `handler` gives `None`, the stand-in seat or judge answers.
    pub fn answer(&self, handler: impl Fn(&Call) -> Option<Response> + Send + Sync + 'static) {
        self.change(|state| state.handler = Arc::new(handler));
    }

    pub fn recover(&self) {
        self.answer(|_| None);
    }

    /// Answers `more` calls, and leaves later ones in flight until [`Self::release`].
    pub fn hold_after(&self, more: usize) {
        self.change(|state| state.held_from = state.calls.len() + more);
    }

    pub fn release(&self) {
        self.change(|state| state.held_from = usize::MAX);
    }

    pub fn held(&self) -> usize {
        let state = self.shared.state();
        state.calls.len().saturating_sub(state.held_from)
    }

    #[track_caller]
    pub fn wait_until_holding(&self, calls: usize) {
        wait_until(&format!("{calls} calls are in flight"), || self.held() >= calls);
    }

    #[track_caller]
    pub fn wait_for_calls(&self, calls: usize) {
        wait_until(&format!("{calls} calls have come"), || self.calls().len() >= calls);
    }

    pub fn calls(&self) -> Vec<Call> {
        self.shared.state().calls.clone()
    }

    pub fn count(&self, counts: impl Fn(&Call) -> bool) -> usize {
        self.calls().iter().filter(|call| counts(call)).count()
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.shared.state());
        self.shared.changed.notify_all();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.release();
        self.change(|state| state.is_closed = true);
        // Wakes the thread that is waiting for a connection.
        let _ = TcpStream::connect(self.url.rsplit('/').next().unwrap());
    }
}

fn serve(mut stream: impl Read + Write, shared: &Shared) -> io::Result<()> {
    let mut call = read_call(&mut stream)?;
    let mut state = shared.state();
    call.index = state.calls.len();
    state.calls.push(call.clone());
    let handler = Arc::clone(&state.handler);
    let is_held = |state: &mut State| call.index >= state.held_from;
    drop(shared.changed.wait_while(state, is_held).unwrap());
    let Response { status, headers, body } = handler(&call).unwrap_or_else(|| stand_in::respond(&call));
    let head = format!(
        "HTTP/1.1 {status} Status\r\n{headers}content-length: {}\r\nconnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.as_bytes(), &body].concat())
}

fn read_call(stream: impl Read) -> io::Result<Call> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let target = head
        .first()
        .and_then(|line| line.split(' ').nth(1))
        .ok_or(io::ErrorKind::UnexpectedEof)?
        .to_owned();
    let headers: BTreeMap<String, String> = head[1..]
        .iter()
        .filter_map(|line| line.split_once(": "))
        .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        .collect();
    let length = headers.get("content-length").map_or(0, |size| size.parse().unwrap());
    let mut body = vec![0; length];
    reader.read_exact(&mut body)?;
    Ok(Call {
        index: 0,
        target,
        headers,
        body: serde_json::from_slice(&body)?,
    })
}
