//! The authentication and encryption of `--hosts`, between two processes and a relay on loopback.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::num::NonZeroUsize;
use std::thread;
use std::time::Duration;

use irlog::engine::{Cluster, ClusterError, ClusterSecret, Executor, Options};
use irlog::{Analysis, Inputs};

use crate::cluster::{RULES, bind_loopback, reserve_address};
use crate::{Ran, Shell};

const SECRET: &str = "0123456789abcdefghijklmnopqrstuvwxyz";
const PRIVATE_TEXT: &str = "confidential";
const PRIVATE_NUMBER: u64 = 0x1122_3344_5566_7788;

/// Strings cross the control connection, and numbers the data connection. The last string needs several chunks.
fn write_inputs() -> Shell {
    let rules = format!(
        "{RULES} .decl given, copied(text: symbol, n: number, index: number) .input given .output copied
        copied(cat(text, \"!\"), n, index) :- given(text, n, index)."
    );
    let row = |index: usize| {
        format!("{}\t{PRIVATE_NUMBER}\t{index}\n", PRIVATE_TEXT.repeat(if index == 99 { 20_000 } else { 1 }))
    };
    Shell::with(&[
        ("r.dl", &rules),
        ("given.facts", &String::from_iter((0..100).map(row))),
        ("secret", SECRET),
        ("with-newline", &format!("{SECRET}\n")),
        ("wrong", &SECRET.to_uppercase()),
    ])
}

fn run_process(shell: &Shell, process: usize, [first, second]: [SocketAddr; 2], options: &str) -> Ran {
    shell.run(&format!(
        "timeout 100 irlog run r.dl -j1 --engine dataflow --hosts {first},{second} --process {process} {options}"
    ))
}

/// The timeout only keeps a failure from hanging.
fn connect_when_listening(address: SocketAddr) -> TcpStream {
    let try_connect =
        |_| TcpStream::connect(address).inspect_err(|_| thread::sleep(Duration::from_millis(10))).ok();
    (0..10_000).find_map(try_connect).expect("the process listens")
}

/// Returns the bytes that passed, and flips a bit in the one at `corrupted_offset`.
fn forward_bytes(mut from: &TcpStream, mut to: &TcpStream, corrupted_offset: Option<usize>) -> Vec<u8> {
    let (mut recording, mut buffer) = (Vec::new(), [0; 4096]);
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        let start = recording.len();
        recording.extend(&buffer[..count]);
        if let Some(offset) = corrupted_offset.filter(|offset| (start..recording.len()).contains(offset)) {
            recording[offset] ^= 0x40;
        }
        if to.write_all(&recording[start..]).is_err() {
            break;
        }
    }
    let _ = to.shutdown(Shutdown::Write);
    recording
}

/// Runs two processes, of which the second reaches the first through a relay, and returns them and the recorded streams.
/// Stream 0 is the data to process 0, and 1 the data from it; 2 and 3 are the same for the control connection.
/// `corruption` is a stream and an offset in it.
fn run_through_relay(shell: &Shell, corruption: Option<(usize, usize)>) -> ([Ran; 2], Vec<Vec<u8>>) {
    let (relay, hosts) = (bind_loopback(), [reserve_address(), reserve_address()]);
    let relayed_hosts = [relay.local_addr().unwrap(), hosts[1]];
    let relay_thread = thread::spawn(move || {
        let mut forwarders = Vec::new();
        for _ in 0..2 {
            let (worker, coordinator) = (relay.accept().unwrap().0, connect_when_listening(hosts[0]));
            for pair in [[&worker, &coordinator], [&coordinator, &worker]] {
                let [from, to] = pair.map(|socket| socket.try_clone().unwrap());
                to.set_nodelay(true).unwrap();
                let offset =
                    corruption.filter(|(stream, _)| *stream == forwarders.len()).map(|(_, offset)| offset);
                forwarders.push(thread::spawn(move || forward_bytes(&from, &to, offset)));
            }
        }
        forwarders.into_iter().map(|forwarder| forwarder.join().unwrap()).collect()
    });
    let processes = thread::scope(|scope| {
        let worker =
            scope.spawn(|| run_process(shell, 1, relayed_hosts, "--secret-file <(cat with-newline)"));
        [run_process(shell, 0, hosts, "--secret-file secret"), worker.join().unwrap()]
    });
    assert!(!processes[0].err.contains("cannot reach"), "{}{}", processes[0].err, processes[1].err);
    (processes, relay_thread.join().unwrap())
}

#[test]
fn no_fact_crosses_the_network_in_clear_text() {
    let shell = write_inputs();
    let ([coordinator, worker], streams) = run_through_relay(&shell, None);
    assert_eq!([coordinator.code, worker.code], [Some(0); 2], "{}{}", coordinator.err, worker.err);
    assert!(coordinator.out.contains(PRIVATE_TEXT) && coordinator.out == shell.output("irlog run r.dl"));
    let number = [PRIVATE_NUMBER.to_le_bytes(), PRIVATE_NUMBER.to_be_bytes()];
    for stream in streams {
        assert!(stream.len() > 10_000, "{}", stream.len());
        for private in [PRIVATE_TEXT.as_bytes(), SECRET.as_bytes(), &number[0], &number[1]] {
            assert!(!stream.windows(private.len()).any(|window| window == private), "{private:?}");
        }
    }
}

#[test]
fn a_modified_byte_ends_both_processes_with_an_error() {
    /// In every stream, this is within the length of the first message after the greeting.
    const LENGTH_OFFSET: usize = 135;
    let shell = write_inputs();
    for stream in 0..4 {
        for offset in [LENGTH_OFFSET, 5000] {
            let (processes, _) = run_through_relay(&shell, Some((stream, offset)));
            let context = format!("stream {stream}, byte {offset}: {}{}", processes[0].err, processes[1].err);
            assert!(processes.iter().all(|ran| ran.code == Some(1) && ran.out.is_empty()), "{context}");
            assert!(processes[stream % 2].err.contains("the traffic was modified"), "{context}");
        }
    }
}

#[test]
fn other_connections_get_no_data_and_do_not_disturb_the_run() {
    let shell = write_inputs();
    let ([expected, _], streams) = run_through_relay(&shell, None);
    let hosts = [reserve_address(), reserve_address()];
    let count_reply_bytes = |request: &[u8]| {
        let (mut socket, mut reply) = (connect_when_listening(hosts[0]), Vec::new());
        socket.write_all(request).unwrap();
        // A socket that is closed with unread input resets the connection.
        let _ = socket.read_to_end(&mut reply);
        reply.len()
    };
    thread::scope(|scope| {
        let coordinator = scope.spawn(|| run_process(&shell, 0, hosts, "--secret-file secret"));
        let _idle_sockets = [(); 100].map(|()| connect_when_listening(hosts[0]));
        assert_eq!(count_reply_bytes(b"GET / HTTP/1.0\r\n\r\n"), 0);
        // A replay gets an ephemeral public key and its tag.
        assert!(count_reply_bytes(&streams[2][..500]) <= 48);
        for options in ["--secret-file wrong", ""] {
            let ran = run_process(&shell, 1, hosts, options);
            assert!(ran.code == Some(1) && ran.err.contains("cannot authenticate process 0"), "{}", ran.err);
        }
        assert_eq!(run_process(&shell, 1, hosts, "--secret-file secret").code, Some(0));
        let coordinator = coordinator.join().unwrap();
        assert!(coordinator.code == Some(0) && coordinator.out == expected.out, "{}", coordinator.err);
    });
}

/// A process never contacts the hosts after its own, so nothing would be sent even without the check. Its own address
/// is taken, so opening a socket first would give another error.
#[test]
fn a_host_beyond_loopback_needs_a_secret() {
    let (shell, taken) = (write_inputs(), bind_loopback());
    let address = taken.local_addr().unwrap();
    for (process, hosts) in [(0, format!("{address}")), (1, format!("{address},{address}"))] {
        let command = format!(
            "irlog run r.dl --engine dataflow --hosts {hosts},far.invalid:1 --process {process} --wait 0"
        );
        assert_eq!(
            shell.error(&command),
            "error: far.invalid:1 is not a loopback address, so the processes need a shared secret: add --secret-file FILE\n"
        );
        assert!(shell.error(&format!("{command} --secret-file secret")).starts_with("error: cannot listen"));
    }
    let hosts = vec![address.to_string(), address.to_string(), "far.invalid:1".into()];
    let outcome = Cluster { hosts, patience: Duration::ZERO }.assist(NonZeroUsize::MIN, &Options::default());
    assert!(matches!(outcome, Err(ClusterError::MissingSecret { .. })), "{outcome:?}");
}

#[test]
fn an_unusable_secret_file_is_an_error() {
    let shell = write_inputs();
    shell.write("short", "password\n");
    for (path, message) in
        [("short", "has 8 bytes"), ("/dev/zero", "at most 4096"), ("absent", "No such file")]
    {
        let ran =
            run_process(&shell, 0, [(); 2].map(|()| reserve_address()), &format!("--secret-file {path}"));
        assert!(ran.code == Some(1) && ran.err.contains(path) && ran.err.contains(message), "{}", ran.err);
    }
}

#[test]
fn the_rust_api_works_on_loopback_with_and_without_a_secret() {
    let analysis = Analysis::from_text("r.dl", RULES).unwrap();
    let evaluate = |options: Options<'_>| {
        analysis.run(&Inputs { options, ..Inputs::new(&[]) }).unwrap().rows("last").unwrap()
    };
    for cluster_secret in [None, Some(&ClusterSecret::new(SECRET.as_bytes()).unwrap())] {
        let hosts = [(); 2].map(|()| reserve_address().to_string()).into();
        let cluster = Cluster { hosts, patience: Duration::from_secs(100) };
        let options = Options { threads: 1, cluster_secret, ..Options::default() };
        thread::scope(|scope| {
            let worker = scope.spawn(|| cluster.assist(NonZeroUsize::MIN, &options).unwrap());
            let rows = evaluate(Options { executor: Executor::Dataflow, cluster: Some(&cluster), ..options });
            assert!(rows == evaluate(Options::default()) && worker.join().unwrap() > 0);
        });
    }
}
