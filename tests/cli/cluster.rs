//! `--engine dataflow` across three processes on loopback.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use crate::Shell;

/// Each step makes a string and a record that another process has to read.
pub const RULES: &str = r#"
    .type Trail = [at: number, name: symbol, before: Trail]
    .decl edge(a: number, b: number) edge(a, (a * k + 1) % 60) :- a = range(0, 60), k = range(2, 4).
    .decl trail(t: Trail, length: number)
    trail([a, to_string(a), nil], 0) :- edge(a, _).
    trail([b, cat(name, "/", to_string(b)), t], n + 1) :- trail(t, n), t = [a, name, _], edge(a, b), n < 4.
    .decl last(at: number, name: symbol) last(a, name) :- edge(a, _), name = max s : { trail([a, s, _], _) }.
    .output trail, last"#;

/// Each listener has a loopback address of its own, so no concurrent test can take its port once it is dropped.
pub fn bind_loopback() -> TcpListener {
    static LISTENER_COUNT: AtomicU8 = AtomicU8::new(2);
    let [.., high, low] = std::process::id().to_be_bytes();
    TcpListener::bind((Ipv4Addr::new(127, high, low, LISTENER_COUNT.fetch_add(1, Relaxed)), 0)).unwrap()
}

pub fn reserve_address() -> SocketAddr {
    bind_loopback().local_addr().unwrap()
}

/// Defines `at N ARGUMENTS`, which runs process N of three.
fn prelude() -> String {
    let hosts = [(); 3].map(|()| reserve_address().to_string()).join(",");
    format!(
        "limit='timeout 100'; at() {{ exec $limit irlog \"${{@:2}}\" --engine dataflow --hosts {hosts} --process $1; }};"
    )
}

fn on_three(shell: &Shell, arguments: &str) -> String {
    let others = format!("at 2 {arguments} 2>2.txt & a=$!; at 1 {arguments} 2>1.txt & b=$!;");
    shell.output(&format!("{} {others} (at 0 {arguments}) && wait $a && wait $b", prelude()))
}

#[test]
fn three_processes_give_the_tuples_of_one_and_each_holds_a_share() {
    let shell = Shell::with(&[("r.dl", RULES)]);
    let expected = shell.output("irlog run r.dl");
    let count = expected.lines().count();
    assert!(count > 1500);
    for threads in [1, 2] {
        assert!(on_three(&shell, &format!("run r.dl -j{threads}")) == expected);
        for said in ["1.txt", "2.txt"].map(|name| shell.read(name)) {
            let share: usize = said.split(' ').nth(3).unwrap().parse().unwrap();
            assert!((count / 4..count / 2).contains(&share), "{said} of {count}");
        }
    }
}

#[test]
fn the_library_runs_across_processes() {
    let shell = Shell::with(&[("m.ll", crate::COUNTER)]);
    let expected = shell.output("irlog query clobber m.ll");
    assert!(!expected.is_empty());
    assert_eq!(on_three(&shell, "query clobber m.ll -j1"), expected);
}

const ENDLESS: &str = r#".decl n(x: symbol) .output n n("0"). n(to_string(to_number(x) + 1)) :- n(x)."#;

#[test]
fn the_others_end_with_an_error_when_one_dies() {
    let shell = Shell::with(&[("r.dl", ENDLESS)]);
    for (victim, others) in [(2, [0, 1]), (0, [1, 2])] {
        let start = others.map(|n| format!("at {n} run r.dl -j1 2>{n}.txt & p{n}=$!;")).concat();
        let ends = others.map(|n| format!("wait $p{n}; echo $?;")).concat();
        // It has a thread for each connection once all are made.
        let kill = "while kill -0 $v && ! grep -qs timely:recv /proc/$v/task/*/comm; do sleep 0.1; done; sleep 0.3; kill $v";
        let ran = shell
            .run(&format!("{} {start} limit= at {victim} run r.dl -j1 & v=$!; {kill}; {ends}", prelude()));
        assert_eq!(ran.out, "1\n1\n");
        for said in others.map(|n| shell.read(&format!("{n}.txt"))) {
            assert!(
                said.starts_with("error: lost the connection to process") && said.lines().count() == 1,
                "{said}"
            );
        }
    }
}

#[test]
fn a_cluster_that_cannot_form_says_why() {
    let shell = Shell::with(&[("r.dl", RULES)]);
    for (line, cause) in [
        ("at 0 run r.dl --wait 0", "cannot reach process 1 at 127."),
        ("at 1 run r.dl --wait 0", "cannot reach process 0 at 127."),
        ("at 3 run r.dl", "there is no process 3"),
        ("irlog run r.dl --hosts 127.0.0.1:0 --process 0", "--hosts needs --engine dataflow"),
        ("irlog run r.dl --engine dataflow --hosts 127.0.0.1 --process 0", "cannot listen on 127.0.0.1:"),
    ] {
        let ran = shell.run(&format!("{} {line}", prelude()));
        assert!(ran.code == Some(1) && ran.err.contains(cause), "{line}: {}", ran.err);
    }
}
