use std::path::PathBuf;

use irlog_engine::Report;
use irlog_engine::text::FactError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A fault in a rule file, or a rule that outgrew the memory ceiling.
    #[error(transparent)]
    Rules(#[from] Report),
    #[error(transparent)]
    Link(#[from] irlog_extract::LinkError),
    #[error("cannot read {path}: {cause}")]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("{path}:{cause}")]
    Facts { path: PathBuf, cause: FactError },
    #[error("there is no {sort} `{name}`{}", .similar.iter().map(|it| format!("; did you mean `{it}`?")).collect::<String>())]
    Unknown { sort: &'static str, name: String, similar: Option<String> },
    /// The goal at that position does not fit its relation or the IR.
    #[error("{message}")]
    Goal { position: usize, message: String },
    #[error("these rules read the IR's `{0}`, but no .ll or .bc file was given")]
    NoModule(String),
    #[error(transparent)]
    Edit(#[from] irlog_llvm::EditError),
    #[error(transparent)]
    Pass(#[from] irlog_passes::PassError),
    #[error("cannot start a process for LLVM or the program: {0}")]
    Process(std::io::Error),
    #[error(transparent)]
    Read(#[from] irlog_llvm::ReadError),
    /// The rules or the modules do not fit the comparison that was asked for.
    #[error("{0}")]
    Comparison(String),
    /// A fact, a key or a name that a session was given, or a list of passes, does not fit the rules or the IR.
    #[error("{0}")]
    Request(String),
}

impl Error {
    pub(crate) fn gone(key_or_name: &str) -> Self {
        Self::Request(format!("the IR has no {key_or_name}"))
    }

    /// With the closest of the `known` names as a suggestion.
    pub fn unknown<'a>(sort: &'static str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Unknown {
            sort,
            name: name.into(),
            similar: irlog_engine::closest(name, known).map(str::to_owned),
        }
    }
}
