//! Makes strings and records agree. Process 0 numbers them all, and each of the others has a copy of its first so many.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::Network;
use super::connection::{Connection, ConnectionError};
use crate::heap::{Authority, Heap, Word};

/// How many values the asker has, and one that it needs. The answer is all the later ones.
#[derive(Serialize, Deserialize)]
enum Request {
    Symbols(usize, Option<Box<str>>),
    Records(usize, Option<Box<[Word]>>),
}

/// Replies to the requests of `process` until its `control` connection ends.
pub(super) fn serve(process: usize, control: &Connection, heap: &Heap, network: &Network) {
    let reply = |request| match request {
        Request::Symbols(known, new) => control.send(&heap.symbols.after(known, new.as_deref())),
        Request::Records(known, new) => control.send(&heap.records.after(known, new.as_deref())),
    };
    loop {
        match control.receive().and_then(reply) {
            Ok(()) => {}
            // A process that has finished closes it too. One that has not fails, and closes its data connection.
            Err(ConnectionError::Io(_)) => return,
            Err(error) => return network.lose(process, error),
        }
    }
}

pub(super) fn replica(control: Connection, network: Arc<Network>) -> Heap {
    let asker = Arc::new(Asker { control: Mutex::new(control), network });
    Heap::following(asker.clone().authority(Request::Symbols), asker.authority(Request::Records))
}

struct Asker {
    /// Locked from a request until its reply.
    control: Mutex<Connection>,
    network: Arc<Network>,
}

impl Asker {
    fn authority<T: ?Sized + 'static>(
        self: Arc<Self>,
        request: fn(usize, Option<Box<T>>) -> Request,
    ) -> Authority<T>
    where
        Box<T>: DeserializeOwned,
    {
        Box::new(move |known, new| {
            let control = self.control.lock().expect("asking does not panic");
            control.send(&request(known, new)).and_then(|()| control.receive()).unwrap_or_else(|error| {
                // So nothing that is computed from the missing value leaves this process.
                self.network.lose(0, error);
                control.close();
                Vec::new()
            })
        })
    }
}
