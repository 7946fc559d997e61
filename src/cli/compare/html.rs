//! A comparison as one page. The report is data in it, which the script puts on the page only as text.

use std::io::{self, Write};

use irlog::compare::Report;

use crate::cli::escape::escape_json;

const PAGE: &str = include_str!("page/report.html");
pub const STYLE: &str = include_str!("page/report.css");
const SCRIPT: &str =
    concat!(include_str!("page/layout.js"), include_str!("page/graph.js"), include_str!("page/report.js"));

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let page = PAGE.replace("/*style*/", STYLE).replace("/*script*/", SCRIPT);
    let (start, end) = page.split_once("/*report*/").expect("the page has a place for the report");
    // With no `<`, nothing in it can end its element.
    write!(out, "{start}{}{end}", escape_json(&serde_json::to_string(report)?).replace('<', "\\u003c"))
}
