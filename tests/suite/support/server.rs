//! A real HTTP server on loopback, which a test can make misbehave.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use socket2::{Domain, Socket, Type};

#[derive(Clone, Debug)]
pub struct Request {
    /// Without the leading slash and the query.
    pub path: String,
    pub query: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    /// How many requests for the same path and range came before.
    pub repeat: usize,
    pub time: Instant,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| &**value)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fault {
    #[default]
    None,
    /// Closes the connection without a word.
    Drop,
    /// Says nothing until the client hangs up.
    Silence,
    /// Closes the connection half way through the body.
    CutOff,
    /// Sends a byte now and then, without end.
    Trickle,
}

#[derive(Clone, Default)]
pub struct Response {
    status: u16,
    headers: String,
    body: Vec<u8>,
    fault: Fault,
}

impl Response {
    pub fn status(status: u16) -> Self {
        Self { status, ..Self::default() }
    }

    pub fn ok(body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..Self::status(200) }
    }

    /// A file, or the range of it that is asked for.
    pub fn ranged(request: &Request, file: &[u8]) -> Self {
        let range =
            request.header("range").and_then(|range| range["bytes=".len()..].split_once('-'));
        let Some((first, last)) = range else { return Self::ok(file) };
        let [first, last] = [first, last].map(|number| number.parse::<usize>().unwrap());
        let last = last.min(file.len() - 1);
        let Some(body) = file.get(first..=last) else { return Self::status(416) };
        Self { status: 206, ..Self::ok(body) }
            .header("Content-Range", format!("bytes {first}-{last}/{}", file.len()))
    }

    pub fn header(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub fn fault(self, fault: Fault) -> Self {
        Self { fault, ..self }
    }
}

type Handler = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

struct State {
    handler: Mutex<Handler>,
    requests: Mutex<Vec<Request>>,
    /// By path and range.
    counts: Mutex<HashMap<(String, Option<String>), usize>>,
    /// How many requests are being met with silence.
    silenced: AtomicUsize,
}

pub struct Server {
    socket: Arc<Socket>,
    tls: Option<Arc<rustls::ServerConfig>>,
    state: Arc<State>,
}

impl Server {
    pub fn new(handler: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let server = Self::unplugged(handler);
        server.plug_in();
        server
    }

    /// Holds a port, but refuses connections until [`Server::plug_in`].
    pub fn unplugged(handler: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        socket.bind(&SocketAddr::from(([127, 0, 0, 1], 0)).into()).unwrap();
        let handler = Mutex::<Handler>::new(Arc::new(handler));
        let state = State {
            handler,
            requests: Mutex::default(),
            counts: Mutex::default(),
            silenced: AtomicUsize::new(0),
        };
        Self { socket: socket.into(), tls: None, state: state.into() }
    }

    /// An HTTPS server, and the certificate that it has made for itself.
    pub fn secure(
        handler: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> (Self, Vec<u8>) {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = made.signing_key.serialize_der().try_into().unwrap();
        #[allow(deprecated, reason = "it takes the one provider that the library is built with")]
        let config = rustls::ServerConfig::builder().with_no_client_auth();
        let mut server = Self::unplugged(handler);
        server.tls =
            Some(config.with_single_cert(vec![made.cert.der().clone()], key).unwrap().into());
        server.plug_in();
        (server, made.cert.der().to_vec())
    }

    pub fn plug_in(&self) {
        self.socket.listen(128).unwrap();
        let (socket, tls, state) = (self.socket.clone(), self.tls.clone(), self.state.clone());
        std::thread::spawn(move || {
            while let Ok((stream, _)) = socket.accept() {
                let (stream, tls, state) = (TcpStream::from(stream), tls.clone(), state.clone());
                stream.set_nodelay(true).unwrap();
                std::thread::spawn(move || match tls.map(rustls::ServerConnection::new) {
                    Some(tls) => state.converse(rustls::StreamOwned::new(tls.unwrap(), stream)),
                    None => state.converse(stream),
                });
            }
        });
    }

    pub fn url(&self, path: &str) -> String {
        let scheme = if self.tls.is_some() { "https" } else { "http" };
        format!("{scheme}://{}/{path}", self.socket.local_addr().unwrap().as_socket().unwrap())
    }

    pub fn answer_with(&self, handler: impl Fn(&Request) -> Response + Send + Sync + 'static) {
        *self.state.handler.lock().unwrap() = Arc::new(handler);
    }

    pub fn go_offline(&self) {
        self.answer_with(|_| Response::default().fault(Fault::Drop));
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        self.state.counts.lock().unwrap().clear();
        std::mem::take(&mut self.state.requests.lock().unwrap())
    }

    pub fn silenced(&self) -> usize {
        self.state.silenced.load(Ordering::SeqCst)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.socket.shutdown(Shutdown::Both);
    }
}

impl State {
    fn converse(&self, stream: impl Read + Write) -> Option<()> {
        let mut stream = BufReader::new(stream);
        loop {
            let request = self.read_request(&mut stream)?;
            let handler = self.handler.lock().unwrap().clone();
            let Response { status, headers, body, fault } = handler(&request);
            let length = if fault == Fault::Trickle { 1 << 20 } else { body.len() };
            let head = format!("HTTP/1.1 {status} \r\nContent-Length: {length}\r\n{headers}\r\n");
            let mut send = |bytes: &[u8]| stream.get_mut().write_all(bytes).ok();
            match fault {
                Fault::None => send(&[head.as_bytes(), &body].concat())?,
                Fault::Drop => return None,
                Fault::CutOff => return send(&[head.as_bytes(), &body[..length / 2]].concat()),
                Fault::Trickle => {
                    send(head.as_bytes())?;
                    while send(b"x").is_some() {
                        std::thread::sleep(Duration::from_millis(20));
                    }
                }
                Fault::Silence => {
                    self.silenced.fetch_add(1, Ordering::SeqCst);
                    _ = stream.read(&mut [0]);
                    self.silenced.fetch_sub(1, Ordering::SeqCst);
                    return None;
                }
            }
        }
    }

    fn read_request(&self, stream: &mut impl BufRead) -> Option<Request> {
        let mut lines = stream.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let target = lines.next()?.split(' ').nth(1)?[1..].to_owned();
        let (path, query) = target.split_once('?').unwrap_or((&target, ""));
        let header =
            |line: String| line.split_once(": ").map(|(a, b)| (a.to_lowercase(), b.into()));
        let headers: HashMap<_, String> = lines.filter_map(header).collect();
        let (mut requests, mut counts) =
            (self.requests.lock().unwrap(), self.counts.lock().unwrap());
        let count = counts.entry((path.into(), headers.get("range").cloned())).or_default();
        let (repeat, time) = (std::mem::replace(count, *count + 1), Instant::now());
        requests.push(Request { path: path.into(), query: query.into(), headers, repeat, time });
        requests.last().cloned()
    }
}
