//! The options that spread an evaluation over several processes.

use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use irlog::engine::{Cluster, ClusterSecret, Options};

use super::{Resources, terminal};

/// In bytes. It stops the reading of an endless file, such as `/dev/urandom`.
const MAX_SECRET_LENGTH: usize = 4096;

#[derive(clap::Args)]
#[command(next_help_heading = "Across processes")]
pub struct Spread {
    /// Where each process listens
    #[arg(long, value_name = "HOST:PORT,...", value_delimiter = ',', requires = "process")]
    hosts: Vec<String>,
    /// Which of them this is, from 0. Only process 0 reads files and gives the results
    #[arg(long, value_name = "N", requires = "hosts")]
    process: Option<usize>,
    /// A file of at least 32 random bytes, the same for each process. Required unless every host is on loopback
    #[arg(long, value_name = "FILE", requires = "hosts")]
    secret_file: Option<PathBuf>,
    /// How long to wait for the others to start
    #[arg(long, value_name = "SECONDS", default_value_t = 120, requires = "hosts")]
    wait: u32,
}

impl Spread {
    pub fn cluster(&self) -> Option<Cluster> {
        let hosts = self.hosts.iter().map(|host| host.trim().into()).collect();
        self.process.map(|_| Cluster { hosts, patience: Duration::from_secs(self.wait.into()) })
    }

    /// Reads `--secret-file`, and fails if the hosts need a secret and there is none. The file may be a pipe, so this is
    /// called once.
    pub fn load_secret(&self) -> Result<Option<ClusterSecret>> {
        let read = |path: &Path| read_secret(path).with_context(|| format!("cannot use {}", path.display()));
        let secret = self.secret_file.as_deref().map(read).transpose()?;
        if let Some(cluster) = self.cluster() {
            cluster
                .check_secret(secret.as_ref())
                .map_err(|error| anyhow!("{error}: add --secret-file FILE"))?;
        }
        Ok(secret)
    }

    /// Does its part if this is a process after the first, and tells whether it is.
    pub fn assist(&self, resources: &Resources, secret: Option<&ClusterSecret>) -> Result<bool> {
        let Some((cluster, process)) = self.cluster().zip(self.process.and_then(NonZeroUsize::new)) else {
            return Ok(false);
        };
        let share = cluster.assist(process, &Options { cluster_secret: secret, ..resources.options() })?;
        terminal::say(&format!("process {process} held {share} tuples of the outputs"));
        Ok(true)
    }
}

fn read_secret(path: &Path) -> Result<ClusterSecret> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_SECRET_LENGTH as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_SECRET_LENGTH, "a secret has at most {MAX_SECRET_LENGTH} bytes");
    Ok(ClusterSecret::new(&bytes)?)
}
