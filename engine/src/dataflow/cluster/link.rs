//! The connections that timely uses. It panics when one breaks, so here a break is noted and shown to it as an orderly end.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::sync::{Arc, OnceLock};

use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::zero_copy::stream::Stream;
use timely::communication::networking::MessageHeader;
use timely::communication::{AllocatorBuilder, Hooks};

use super::connection::{Connection, ConnectionError};

pub(crate) struct Network {
    /// By process, with none for this one.
    connections: Vec<Option<Connection>>,
    /// The first process whose connection broke, and the cause.
    failure: OnceLock<(usize, ConnectionError)>,
}

impl Network {
    pub(super) fn new(connections: Vec<Option<Connection>>) -> Self {
        Self { connections, failure: OnceLock::new() }
    }

    /// The first process whose connection broke.
    pub fn lost(&self) -> Option<usize> {
        self.failure().map(|(process, _)| *process)
    }

    pub(super) fn failure(&self) -> Option<&(usize, ConnectionError)> {
        self.failure.get()
    }

    pub(super) fn lose(&self, process: usize, cause: ConnectionError) {
        self.failure.get_or_init(|| (process, cause));
        self.hang_up();
    }

    pub(super) fn hang_up(&self) {
        self.connections.iter().flatten().for_each(Connection::close);
    }

    /// As timely's `Config::try_build` does.
    pub fn build(self: &Arc<Self>, threads: usize) -> (Vec<AllocatorBuilder>, Box<dyn std::any::Any + Send>) {
        let own = self.connections.iter().position(Option::is_none).expect("one is this process");
        let links = (0..self.connections.len()).map(|it| (it != own).then(|| Link::new(self, it))).collect();
        let hooks = Hooks::default();
        let local = ProcessBuilder::new_typed_vector(threads, hooks.refill.clone(), hooks.spill.clone());
        let (builders, guard) = initialize_networking_from_sockets(local, links, own, threads, hooks)
            .expect("threads can be started");
        (builders.into_iter().map(AllocatorBuilder::Tcp).collect(), Box::new(guard))
    }
}

struct Link {
    network: Arc<Network>,
    process: usize,
    /// Only whole messages are handed on, so that an end can follow at any time.
    received: Vec<u8>,
    whole: std::ops::Range<usize>,
    has_ended: bool,
}

impl Link {
    fn new(network: &Arc<Network>, process: usize) -> Self {
        Self { network: network.clone(), process, received: Vec::new(), whole: 0..0, has_ended: false }
    }

    fn connection(&self) -> &Connection {
        self.network.connections[self.process].as_ref().expect("it is another process")
    }

    fn receive(&mut self) -> io::Result<()> {
        self.received.drain(..self.whole.end);
        self.whole = 0..0;
        match self.connection().receive_bytes() {
            Ok(bytes) => self.received.extend(bytes),
            Err(error) => {
                self.network.lose(self.process, error);
                self.received.clear();
                let end = MessageHeader {
                    channel: 0,
                    source: 0,
                    target_lower: 0,
                    target_upper: 0,
                    length: 0,
                    seqno: 0,
                };
                end.write_to(&mut self.received)?;
            }
        }
        while let Some(header) = MessageHeader::try_read(&self.received[self.whole.end..]) {
            self.whole.end += header.required_bytes();
            self.has_ended |= header.length == 0;
        }
        Ok(())
    }
}

impl Read for Link {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.whole.is_empty() && !self.has_ended {
            self.receive()?;
        }
        (&self.received[self.whole.clone()]).read(out).inspect(|count| self.whole.start += count)
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // After a failure the operators drop their rows, so a progress message would claim work that was not done.
        if self.network.lost().is_none()
            && let Err(error) = self.connection().send_bytes(bytes)
        {
            self.network.lose(self.process, error);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(Self::new(&self.network, self.process))
    }

    fn set_nonblocking(&self, nonblocking: bool) -> io::Result<()> {
        self.connection().socket().set_nonblocking(nonblocking)
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.connection().socket().shutdown(how).or(Ok(()))
    }
}
