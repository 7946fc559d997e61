//! The secret that the processes of a cluster share, and the addresses that need none.

use std::fmt;
use std::net::IpAddr;

use blake2::{Blake2s256, Digest};

use super::ClusterError;

/// The key that authenticates the processes of a [`Cluster`](super::Cluster) to each other.
#[derive(Clone)]
pub struct ClusterSecret(pub(super) [u8; 32]);

impl ClusterSecret {
    /// A recorded handshake lets an eavesdropper test guesses offline, so a password is not enough.
    pub(super) const MIN_LENGTH: usize = 32;

    /// The publicly known key of a cluster on loopback that was given no secret.
    pub(super) const LOOPBACK: Self = Self([0; 32]);

    /// Derives the key from at least 32 random `bytes`. Leading and trailing ASCII whitespace is ignored.
    pub fn new(bytes: &[u8]) -> Result<Self, ClusterError> {
        match bytes.trim_ascii() {
            bytes if bytes.len() < Self::MIN_LENGTH => Err(ClusterError::ShortSecret { length: bytes.len() }),
            bytes => Ok(Self(Blake2s256::digest(bytes).into())),
        }
    }
}

/// Omits the key, so that it cannot reach a log.
impl fmt::Debug for ClusterSecret {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("ClusterSecret(..)")
    }
}

/// Whether `host`, a `HOST:PORT`, is `localhost` or a literal loopback address. It resolves no name.
pub(super) fn is_loopback(host: &str) -> bool {
    let name = host.rsplit_once(':').map_or(host, |(name, _port)| name);
    let literal = name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name);
    name.eq_ignore_ascii_case("localhost")
        || literal.parse().is_ok_and(|address: IpAddr| address.to_canonical().is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_localhost_and_literal_loopback_addresses_are_loopback() {
        for host in ["127.0.0.1:1", "127.8.9.10:1", "[::1]:1", "[::ffff:127.0.0.1]:1", "LocalHost:1"] {
            assert!(is_loopback(host), "{host}");
        }
        for host in ["0.0.0.0:1", "[::]:1", "192.0.2.1:1", "localhost.invalid:1", "127.0.0.1.invalid:1", ":1"]
        {
            assert!(!is_loopback(host), "{host}");
        }
    }

    #[test]
    fn debug_output_omits_the_key() {
        assert_eq!(format!("{:?}", ClusterSecret::new(&[b'k'; 32]).unwrap()), "ClusterSecret(..)");
    }
}
