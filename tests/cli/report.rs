//! The HTML report of `irlog compare`.

use serde_json::{Value, json};

use crate::Shell;

const MARKUP: &str = "</script><img src=x onerror=document.title=1><!--";

/// A refutation and an `llvm_finer` in `@main`, and a `rules_finer` in a function whose name is markup.
fn page() -> (Shell, String) {
    let ir = format!(
        "{}
         define i32 @\"{MARKUP}\"() {{
         entry:
           %slot = alloca i32
           store i32 1, ptr %slot
           fence acquire
           %\"<b>\" = load i32, ptr %slot
           ret i32 %\"<b>\"
         }}",
        include_str!("../../examples/flip.ll")
    );
    let shell = Shell::with(&[("p.ll", &ir)]);
    shell.output("irlog compare memoryssa p.ll --run --format html -o report.html");
    let page = shell.read("report.html");
    (shell, page)
}

#[test]
fn it_needs_no_other_file_and_holds_no_markup_of_the_users() {
    let (_, page) = page();
    assert!(page.contains("default-src 'none'") && page.contains("\\u003cimg"));
    assert_eq!(["<img", "<link", " src=\"", "href="].map(|part| page.contains(part)), [false; 4]);
}

#[test]
#[ignore = "needs chromium"]
fn its_filters_and_its_graph_work_in_a_browser() {
    let (shell, page) = page();
    shell.write(
        "driven.html",
        page.replace("</body>", &format!("<script>{}</script></body>", include_str!("report.js"))),
    );
    let dom = shell.run(
        "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
         --disable-component-update --disable-sync --user-data-dir=profile $([ $EUID = 0 ] && echo --no-sandbox) \
         --dump-dom \"file://$PWD/driven.html\"",
    );
    let seen =
        dom.out.rsplit_once("<!--seen").and_then(|(_, rest)| rest.split_once("-->")).expect(&dom.err).0;
    assert_eq!(
        serde_json::from_str::<Value>(seen).unwrap(),
        json!({
            "atFirst": {"cards": 4, "blocks": 3, "edges": 3, "backEdges": 1, "subject": "use %old = load i32, ptr %source"},
            "withoutRefuted": 3,
            "byText": 1,
            "byFunction": 2,
            "byGroup": 1,
            "afterClick": {"cards": 1, "blocks": 1, "edges": 0, "backEdges": 0, "subject": "use %\"<b>\" = load i32, ptr %slot"},
            "clobberOfClicked": "def store i32 1, ptr %slot",
            "injected": 0,
        })
    );
}
