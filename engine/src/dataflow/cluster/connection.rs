//! Authenticated, encrypted messages over TCP, with the Noise protocol (<https://noiseprotocol.org/noise.html>).
//!
//! A message is an encrypted length, followed by encrypted chunks. The length is authenticated on its own, so a modified
//! one is an error and not a wait for bytes that never come. Each direction counts its chunks, and the count is the
//! nonce, so a chunk that is replayed, reordered or follows a dropped one fails to decrypt.

use std::io::{self, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Mutex;

use serde::{Serialize, de::DeserializeOwned};
use snow::{HandshakeState, StatelessTransportState};

use super::ClusterSecret;

/// The ephemeral keys keep recorded traffic unreadable even if the secret leaks later.
const NOISE_PATTERN: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
/// The first bytes that the initiator sends.
const PROTOCOL_NAME: [u8; 8] = *b"irlog/1\n";
const TAG_LENGTH: usize = 16;
/// An ephemeral public key, and the tag of an empty payload.
const HANDSHAKE_LENGTH: usize = 32 + TAG_LENGTH;
/// Noise limits a ciphertext to 65,535 bytes.
const MAX_CHUNK_LENGTH: usize = 65_535 - TAG_LENGTH;

#[derive(Debug, thiserror::Error)]
pub(super) enum ConnectionError {
    #[error("it failed authentication")]
    Authentication,
    #[error("it does not use this version of irlog's protocol")]
    Protocol,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// One thread may send while another receives. After an error, it is of no further use.
pub(super) struct Connection {
    socket: TcpStream,
    cipher: StatelessTransportState,
    send_nonce: Mutex<u64>,
    /// With the nonce of the next chunk.
    reader: Mutex<(BufReader<TcpStream>, u64)>,
}

impl Connection {
    /// Performs the handshake of the side that connected.
    pub fn initiate(mut socket: TcpStream, secret: &ClusterSecret) -> Result<Self, ConnectionError> {
        let mut handshake = configure_noise(secret).build_initiator().expect("the pattern is supported");
        socket.write_all(&[&PROTOCOL_NAME[..], &write_handshake(&mut handshake)?].concat())?;
        read_handshake(&mut handshake, &socket)?;
        Self::new(socket, handshake)
    }

    /// Performs the handshake of the side that accepted. The initiator's half could be a replay, so the peer is
    /// authenticated only once a message has been received from it.
    pub fn respond(mut socket: TcpStream, secret: &ClusterSecret) -> Result<Self, ConnectionError> {
        let mut protocol_name = [0; PROTOCOL_NAME.len()];
        socket.read_exact(&mut protocol_name)?;
        if protocol_name != PROTOCOL_NAME {
            return Err(ConnectionError::Protocol);
        }
        let mut handshake = configure_noise(secret).build_responder().expect("the pattern is supported");
        if let Err(error) = read_handshake(&mut handshake, &socket) {
            // An invalid reply makes a peer with another secret fail at once. It would retry a closed connection.
            let _ = socket.write_all(&[0; HANDSHAKE_LENGTH]);
            return Err(error);
        }
        socket.write_all(&write_handshake(&mut handshake)?)?;
        Self::new(socket, handshake)
    }

    fn new(socket: TcpStream, handshake: HandshakeState) -> Result<Self, ConnectionError> {
        Ok(Self {
            cipher: handshake.into_stateless_transport_mode().expect("the handshake is complete"),
            send_nonce: Mutex::new(0),
            reader: Mutex::new((BufReader::new(socket.try_clone()?), 0)),
            socket,
        })
    }

    /// For setting options. Reading or writing it directly would corrupt the stream.
    pub fn socket(&self) -> &TcpStream {
        &self.socket
    }

    pub fn close(&self) {
        // It fails only if the peer has closed the connection already.
        let _ = self.socket.shutdown(Shutdown::Both);
    }

    pub fn send_bytes(&self, message: &[u8]) -> Result<(), ConnectionError> {
        let mut nonce = self.send_nonce.lock().expect("sending does not panic");
        let mut append_encrypted = |chunk: &[u8], buffer: &mut Vec<u8>| {
            let start = buffer.len();
            buffer.resize(start + chunk.len() + TAG_LENGTH, 0);
            self.cipher.write_message(*nonce, chunk, &mut buffer[start..]).expect("the chunk fits");
            *nonce += 1;
        };
        let mut buffer = Vec::new();
        append_encrypted(&(message.len() as u64).to_le_bytes(), &mut buffer);
        for chunk in message.chunks(MAX_CHUNK_LENGTH) {
            // The length goes out with the first chunk, so that a short message is one packet.
            if buffer.len() > MAX_CHUNK_LENGTH {
                (&self.socket).write_all(&buffer)?;
                buffer.clear();
            }
            append_encrypted(chunk, &mut buffer);
        }
        Ok((&self.socket).write_all(&buffer)?)
    }

    pub fn receive_bytes(&self) -> Result<Vec<u8>, ConnectionError> {
        let (reader, nonce) = &mut *self.reader.lock().expect("receiving does not panic");
        let mut ciphertext = Vec::new();
        let mut read_decrypted = |chunk: &mut [u8]| {
            ciphertext.resize(chunk.len() + TAG_LENGTH, 0);
            reader.read_exact(&mut ciphertext)?;
            self.cipher
                .read_message(*nonce, &ciphertext, chunk)
                .map_err(|_| ConnectionError::Authentication)?;
            *nonce += 1;
            Ok::<_, ConnectionError>(())
        };
        let mut length = [0; size_of::<u64>()];
        read_decrypted(&mut length)?;
        let (length, mut message) = (u64::from_le_bytes(length) as usize, Vec::new());
        while message.len() < length {
            let start = message.len();
            message.resize(length.min(start + MAX_CHUNK_LENGTH), 0);
            read_decrypted(&mut message[start..])?;
        }
        Ok(message)
    }

    pub fn send(&self, message: &impl Serialize) -> Result<(), ConnectionError> {
        self.send_bytes(&bincode::serialize(message).expect("every message type can be serialised"))
    }

    pub fn receive<T: DeserializeOwned>(&self) -> Result<T, ConnectionError> {
        bincode::deserialize(&self.receive_bytes()?).map_err(|_| ConnectionError::Protocol)
    }
}

fn configure_noise(secret: &ClusterSecret) -> snow::Builder<'_> {
    let builder = snow::Builder::new(NOISE_PATTERN.parse().expect("the pattern is valid"));
    builder.prologue(&PROTOCOL_NAME).and_then(|builder| builder.psk(0, &secret.0)).expect("each is set once")
}

/// Fails only if the system gives no random bytes.
fn write_handshake(handshake: &mut HandshakeState) -> io::Result<[u8; HANDSHAKE_LENGTH]> {
    let mut message = [0; HANDSHAKE_LENGTH];
    handshake.write_message(&[], &mut message).map_err(io::Error::other)?;
    Ok(message)
}

fn read_handshake(handshake: &mut HandshakeState, mut socket: &TcpStream) -> Result<(), ConnectionError> {
    let mut message = [0; HANDSHAKE_LENGTH];
    socket.read_exact(&mut message)?;
    handshake.read_message(&message, &mut []).map(drop).map_err(|_| ConnectionError::Authentication)
}
