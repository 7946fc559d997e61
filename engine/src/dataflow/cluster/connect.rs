//! Connects every two processes. Timely's own way authenticates nobody, waits for ever, and reports on standard output.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use socket2::{SockRef, TcpKeepalive};

use super::connection::{Connection, ConnectionError};
use super::{Cluster, ClusterError, ClusterSecret, Network};

/// For connecting, and between the probes that find a machine gone.
const NETWORK_TIMEOUT: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// Each takes a thread. The oldest is closed to make room, so idle connections cannot keep a process out.
const MAX_PENDING_HANDSHAKES: usize = 64;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Purpose {
    /// The dataflow's own traffic, between every two processes.
    Data,
    /// The blueprint and interned values, between process 0 and each other.
    Control,
}

/// The first message in each direction.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Greeting {
    /// A hash of the version and the number of hosts.
    configuration: u64,
    /// Chosen by process 0, so that two runs with one secret cannot be mixed. `None` until process 0 has replied.
    run_id: Option<u64>,
    process: usize,
}

/// Each process connects to those before it, and accepts those after it. Returns the data connections and the control
/// connections: process 0 has one to each of the others in order, and they have one to it.
pub(super) fn connect_all(
    cluster: &Cluster,
    process: usize,
    secret: Option<&ClusterSecret>,
) -> Result<(Arc<Network>, Vec<Connection>), ClusterError> {
    cluster.check_secret(secret)?;
    let hosts = &cluster.hosts;
    if process >= hosts.len() {
        return Err(ClusterError::NoSuchProcess { process, count: hosts.len() });
    }
    let mut connector = Connector {
        hosts,
        secret: secret.unwrap_or(&ClusterSecret::LOOPBACK),
        is_loopback_only: secret.is_none(),
        deadline: Instant::now() + cluster.patience,
        greeting: Greeting {
            configuration: rustc_hash::FxBuildHasher.hash_one((env!("CARGO_PKG_VERSION"), hosts.len())),
            run_id: (process == 0).then(|| RandomState::new().hash_one(())),
            process,
        },
        connections: hosts.iter().map(|_| [None, None]).collect(),
    };
    let listener = connector
        .resolve_host(process)
        .and_then(|addresses| TcpListener::bind(&addresses[..]))
        .and_then(|listener| listener.set_nonblocking(true).map(|()| listener))
        .map_err(|cause| ClusterError::Listen { host: hosts[process].clone(), cause })?;
    (0..process).try_for_each(|peer| connector.connect_to(peer))?;
    connector.accept_peers(&listener)?;
    let (data, control): (Vec<_>, Vec<_>) = connector.connections.into_iter().map(<(_, _)>::from).unzip();
    Ok((Arc::new(Network::new(data)), control.into_iter().flatten().collect()))
}

struct Connector<'a> {
    hosts: &'a [String],
    secret: &'a ClusterSecret,
    is_loopback_only: bool,
    deadline: Instant,
    greeting: Greeting,
    /// Indexed by process, and then by [`Purpose`].
    connections: Vec<[Option<Connection>; 2]>,
}

impl Connector<'_> {
    fn get_purposes(&self, peer: usize) -> &'static [Purpose] {
        if self.greeting.process.min(peer) == 0 {
            &[Purpose::Data, Purpose::Control]
        } else {
            &[Purpose::Data]
        }
    }

    fn resolve_host(&self, process: usize) -> io::Result<Vec<SocketAddr>> {
        // A resolver may map `localhost` to any address.
        let is_allowed =
            |address: &SocketAddr| !self.is_loopback_only || address.ip().to_canonical().is_loopback();
        Ok(self.hosts[process].to_socket_addrs()?.filter(is_allowed).collect())
    }

    fn connect_to(&mut self, peer: usize) -> Result<(), ClusterError> {
        let host = || self.hosts[peer].clone();
        for &purpose in self.get_purposes(peer) {
            let (connection, reply) = loop {
                match self.try_connect(peer, purpose) {
                    Ok(greeted) => break greeted,
                    Err(ConnectionError::Io(_)) if Instant::now() < self.deadline => {
                        std::thread::sleep(POLL_INTERVAL);
                    }
                    Err(ConnectionError::Io(cause)) => {
                        return Err(ClusterError::Absent { process: peer, host: host(), cause });
                    }
                    Err(ConnectionError::Authentication) => {
                        return Err(ClusterError::Authentication { process: peer, host: host() });
                    }
                    Err(ConnectionError::Protocol) => return Err(ClusterError::Mismatch { process: peer }),
                }
            };
            if reply.configuration != self.greeting.configuration {
                return Err(ClusterError::Mismatch { process: peer });
            }
            self.greeting.run_id = self.greeting.run_id.or(reply.run_id);
            if (reply.process, reply.run_id) != (peer, self.greeting.run_id) {
                return Err(ClusterError::WrongPeer { process: peer, host: host() });
            }
            self.connections[peer][purpose as usize] = Some(connection);
        }
        Ok(())
    }

    fn try_connect(&self, peer: usize, purpose: Purpose) -> Result<(Connection, Greeting), ConnectionError> {
        let mut socket = Err(ErrorKind::NotFound.into());
        for address in self.resolve_host(peer)? {
            socket = socket.or_else(|_| TcpStream::connect_timeout(&address, NETWORK_TIMEOUT));
        }
        let socket = configure_socket(socket?)?;
        // The peer replies only once it has made its own connections.
        let timeout = self.deadline.saturating_duration_since(Instant::now()).max(NETWORK_TIMEOUT);
        socket.set_read_timeout(Some(timeout))?;
        let connection = Connection::initiate(socket, self.secret)?;
        connection.send(&(self.greeting, peer, purpose))?;
        let reply = connection.receive()?;
        connection.socket().set_read_timeout(None)?;
        Ok((connection, reply))
    }

    fn find_missing_peer(&self) -> Option<usize> {
        (self.greeting.process + 1..self.hosts.len()).find(|&peer| {
            self.get_purposes(peer).iter().any(|&purpose| self.connections[peer][purpose as usize].is_none())
        })
    }

    /// A connection that fails its handshake is closed and does not end the wait, as anybody could have made it.
    fn accept_peers(&mut self, listener: &TcpListener) -> Result<(), ClusterError> {
        let (sender, handshakes) = mpsc::channel();
        let (mut pending, mut last_rejection) = (PendingSockets::default(), None);
        while let Some(missing) = self.find_missing_peer() {
            if let Ok((socket, address)) = listener.accept()
                && let Ok(id) = pending.insert(&socket)
            {
                let (sender, secret) = (sender.clone(), self.secret.clone());
                let handshake = move || _ = sender.send((id, address, receive_greeting(socket, &secret)));
                if std::thread::Builder::new().spawn(handshake).is_err() {
                    pending.remove(id);
                }
            } else {
                std::thread::sleep(POLL_INTERVAL);
            }
            for (id, address, handshake) in handshakes.try_iter() {
                // A peer whose socket was closed to make room connects again.
                let is_open = pending.remove(id);
                match handshake {
                    Ok((connection, request)) if is_open => self.admit_peer(connection, request)?,
                    Ok(_) => {}
                    Err(error) => last_rejection = Some(format!("{address} was rejected: {error}")),
                }
            }
            if Instant::now() >= self.deadline && self.find_missing_peer() == Some(missing) {
                let rejection = last_rejection.map(|text| format!("; a connection from {text}"));
                let cause =
                    io::Error::other(format!("it has not connected{}", rejection.unwrap_or_default()));
                return Err(ClusterError::Absent {
                    process: missing,
                    host: self.hosts[missing].clone(),
                    cause,
                });
            }
        }
        Ok(())
    }

    fn admit_peer(&mut self, connection: Connection, request: Request) -> Result<(), ClusterError> {
        let (Greeting { configuration, run_id, process: peer }, destination, purpose) = request;
        // The reply comes before the checks, so that the peer can make the same ones and report the error too.
        if connection.send(&self.greeting).is_err() {
            return Ok(());
        }
        if configuration != self.greeting.configuration {
            return Err(ClusterError::Mismatch { process: peer });
        }
        let is_misdirected =
            destination != self.greeting.process || run_id.is_some_and(|id| Some(id) != self.greeting.run_id);
        if is_misdirected || !(destination + 1..self.hosts.len()).contains(&peer) {
            return Ok(());
        }
        match self.connections[peer][purpose as usize].replace(connection) {
            Some(_) => Err(ClusterError::Duplicate { process: peer }),
            None => Ok(()),
        }
    }
}

/// The initiator's greeting, the process that it expects to reach, and the purpose of the connection.
type Request = (Greeting, usize, Purpose);

fn receive_greeting(
    socket: TcpStream,
    secret: &ClusterSecret,
) -> Result<(Connection, Request), ConnectionError> {
    let connection = Connection::respond(configure_socket(socket)?, secret)?;
    connection.receive().map(|request| (connection, request))
}

fn configure_socket(socket: TcpStream) -> io::Result<TcpStream> {
    socket.set_nonblocking(false)?;
    socket.set_nodelay(true)?;
    SockRef::from(&socket)
        .set_tcp_keepalive(&TcpKeepalive::new().with_time(NETWORK_TIMEOUT).with_interval(NETWORK_TIMEOUT))?;
    Ok(socket)
}

/// The sockets whose handshakes are in progress, oldest first. Shutting one down ends its thread.
#[derive(Default)]
struct PendingSockets {
    sockets: VecDeque<(u64, TcpStream)>,
    last_id: u64,
}

impl PendingSockets {
    fn insert(&mut self, socket: &TcpStream) -> io::Result<u64> {
        self.close_oldest(self.sockets.len().saturating_sub(MAX_PENDING_HANDSHAKES - 1));
        self.last_id += 1;
        self.sockets.push_back((self.last_id, socket.try_clone()?));
        Ok(self.last_id)
    }

    /// Returns whether the socket was still open.
    fn remove(&mut self, id: u64) -> bool {
        let index = self.sockets.iter().position(|(pending_id, _)| *pending_id == id);
        index.and_then(|index| self.sockets.remove(index)).is_some()
    }

    fn close_oldest(&mut self, count: usize) {
        self.sockets.drain(..count).for_each(|(_, socket)| _ = socket.shutdown(Shutdown::Both));
    }
}

impl Drop for PendingSockets {
    fn drop(&mut self) {
        self.close_oldest(self.sockets.len());
    }
}
