//! One dataflow across several processes.
//!
//! Process 0 has the rules and the facts, and gets the outputs. It sends the others its blueprint, and numbers every string
//! and record for them, so they need no file and cannot disagree with it.

mod connect;
mod connection;
mod link;
mod secret;
mod values;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use super::{Blueprint, Dataflow};
use crate::batch::Options;
use crate::delta::Delta;
use crate::monitor::Stopped;
use connection::ConnectionError;
pub(super) use link::Network;
pub use secret::ClusterSecret;

/// The processes that share an evaluation. Unless all are on loopback, each needs the same
/// [`Options::cluster_secret`], with which they authenticate and encrypt their traffic.
#[derive(Clone, Debug)]
pub struct Cluster {
    /// The `HOST:PORT` on which each listens.
    pub hosts: Vec<String>,
    /// How long each waits for the others to start.
    pub patience: Duration,
}

#[derive(Debug, thiserror::Error)]
pub enum ClusterError {
    #[error("there is no process {process}: they are numbered from 0, and the hosts name {count}")]
    NoSuchProcess { process: usize, count: usize },
    #[error("cannot listen on {host}: {cause}")]
    Listen { host: String, cause: std::io::Error },
    #[error("cannot reach process {process} at {host}: {cause}")]
    Absent { process: usize, host: String, cause: std::io::Error },
    #[error("process {process} has another version of irlog, or another number of hosts")]
    Mismatch { process: usize },
    #[error("lost the connection to process {process} at {host}, which has failed or was stopped")]
    Lost { process: usize, host: String },
    #[error("{host} is not a loopback address, so the processes need a shared secret")]
    MissingSecret { host: String },
    #[error("the secret has {length} bytes, and needs at least {} random ones", ClusterSecret::MIN_LENGTH)]
    ShortSecret { length: usize },
    #[error(
        "cannot authenticate process {process} at {host}: it has another secret, or the traffic was modified"
    )]
    Authentication { process: usize, host: String },
    #[error("a message from process {process} at {host} failed authentication: the traffic was modified")]
    Tampered { process: usize, host: String },
    #[error("the process at {host} is not process {process} of this run")]
    WrongPeer { process: usize, host: String },
    #[error("two processes have connected as process {process}")]
    Duplicate { process: usize },
    #[error("stopped at the memory ceiling")]
    OutOfMemory,
}

impl Cluster {
    /// Fails if `secret` is `None` and a host is neither `localhost` nor a literal loopback address. It opens no socket
    /// and resolves no name. Every process makes this check before it connects.
    pub fn check_secret(&self, secret: Option<&ClusterSecret>) -> Result<(), ClusterError> {
        match self.hosts.iter().find(|host| !secret::is_loopback(host)) {
            Some(host) if secret.is_none() => Err(ClusterError::MissingSecret { host: host.clone() }),
            _ => Ok(()),
        }
    }

    /// Works as one of the processes after the first, which evaluates with [`Options::cluster`], until that is done. It uses
    /// as many threads as the first does. Returns how many tuples of the outputs were its share.
    pub fn assist(&self, process: NonZeroUsize, options: &Options<'_>) -> Result<usize, ClusterError> {
        let (network, mut controls) = connect::connect_all(self, process.get(), options.cluster_secret)?;
        let control = controls.remove(0);
        let (threads, mut blueprint): (usize, Blueprint) =
            control.receive().map_err(|error| self.describe_failure(0, &error))?;
        blueprint.heap = Arc::new(values::replica(control, network.clone()));
        let mut dataflow = Dataflow::start(blueprint, &Options { threads, ..*options }, Some(&network));
        self.update(&mut dataflow, &network, Delta::new())?.map_err(|_| ClusterError::OutOfMemory)?;
        Ok(dataflow.share())
    }

    pub(super) fn lead(
        &self,
        blueprint: Blueprint,
        facts: Delta,
        options: &Options<'_>,
    ) -> Result<Result<Delta, Stopped>, ClusterError> {
        let (network, controls) = connect::connect_all(self, 0, options.cluster_secret)?;
        for (process, control) in (1..).zip(controls) {
            if let Err(error) = control.send(&(options.threads, &blueprint)) {
                network.hang_up();
                return Err(self.describe_failure(process, &error));
            }
            let (heap, network) = (blueprint.heap.clone(), network.clone());
            std::thread::spawn(move || values::serve(process, &control, &heap, &network));
        }
        self.update(&mut Dataflow::start(blueprint, options, Some(&network)), &network, facts)
    }

    fn update(
        &self,
        dataflow: &mut Dataflow,
        network: &Network,
        facts: Delta,
    ) -> Result<Result<Delta, Stopped>, ClusterError> {
        let outcome = dataflow.update(facts);
        if outcome.is_err() {
            // An orderly end would leave the others waiting for this one's part.
            network.hang_up();
            return Ok(outcome);
        }
        network.failure().map_or(Ok(outcome), |(process, error)| Err(self.describe_failure(*process, error)))
    }

    fn describe_failure(&self, process: usize, error: &ConnectionError) -> ClusterError {
        let host = self.hosts[process].clone();
        match error {
            ConnectionError::Authentication => ClusterError::Tampered { process, host },
            ConnectionError::Protocol => ClusterError::Mismatch { process },
            ConnectionError::Io(_) => ClusterError::Lost { process, host },
        }
    }
}
