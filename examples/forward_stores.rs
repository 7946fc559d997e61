//! Edits IR in memory, and sees what each edit changes: it replaces loads with the values that were stored, for as long as
//! `forward.dl` finds one.
//!
//!     cargo run --example forward_stores

use irlog::{Analysis, Edit, Module, Session, Setup, Side};

const IR: &str = "
    define i32 @f(ptr noalias %slot, ptr noalias %p) {
    entry:
      store ptr %p, ptr %slot
      store i32 7, ptr %p
      %q = load ptr, ptr %slot
      %x = load i32, ptr %q
      ret i32 %x
    }";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let analysis = Analysis::from_text("forward.dl", include_str!("forward.dl"))?;
    let module = Module::read("f.ll", IR.into(), None)?;
    let (mut session, mut change) = Session::open(&analysis, vec![module], &Setup::default())?;

    // Only once `%q` is known to be `%p` can the second load be forwarded.
    while let [row, ..] = &change.added("forwarded")[..] {
        println!("forwarding {}", session.in_names(&change, Side::Added, "forwarded").rows()[0].join(" <- "));
        // The cells are keys, which stay the same when an edit renumbers values.
        let (load, value) = (&row[0], row[1].clone());
        change = session.commit(&[Edit::ReplaceUses { of: load, value }, Edit::Erase(load)])?;
    }

    let text = String::from_utf8(session.modules()[0].text())?;
    print!("{text}");
    assert!(text.contains("ret i32 7"));
    Ok(())
}

#[test]
fn it_forwards_both_loads() {
    main().unwrap();
}
