//! The one error type. Every message is one line: the place, the cause and the remedy.

use std::io;

/// The result of anything that bad input can make fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a job failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused to read or write a file.
    #[error("{file}: {}", explain(source))]
    Io {
        /// The file, as the user named it.
        file: String,
        /// What the system reported.
        source: io::Error,
    },
    /// A file as a whole is not what the job needs.
    #[error("{file}: {problem}")]
    File {
        /// The file, as the user named it.
        file: String,
        /// The cause and the remedy.
        problem: String,
    },
    /// One line of a file is wrong.
    #[error("{file}:{line}: {problem}")]
    Line {
        /// The file, as the user named it.
        file: String,
        /// The line, counted from 1.
        line: u64,
        /// The cause and the remedy.
        problem: String,
    },
    /// An argument is out of range or does not suit the model.
    #[error("{0}")]
    Argument(String),
    /// The caller asked the job to stop.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub(crate) fn io(file: &str, source: io::Error) -> Self {
        Self::Io { file: file.to_owned(), source }
    }

    pub(crate) fn file(file: &str, problem: impl Into<String>) -> Self {
        Self::File { file: file.to_owned(), problem: problem.into() }
    }

    pub(crate) fn line(file: &str, line: u64, problem: impl Into<String>) -> Self {
        Self::Line { file: file.to_owned(), line, problem: problem.into() }
    }
}

fn explain(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "no such file or folder; check the path".into(),
        io::ErrorKind::IsADirectory => "this is a folder; name a file".into(),
        io::ErrorKind::NotADirectory => "this is not a folder; check the path".into(),
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            "the disk is full; free some space or write to another disk".into()
        }
        io::ErrorKind::PermissionDenied => "permission denied; check who may use it".into(),
        _ => error.to_string(),
    }
}

/// Looks `name` up among the `choices` of an option, listing them if it is not one.
pub(crate) fn choose<T: Copy>(option: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        Error::Argument(format!("unknown {option} {name:?}; choose from {}", names.join(", ")))
    })
}

/// The first of some `names`, and how many follow.
pub(crate) fn first_of(mut names: impl ExactSizeIterator<Item = String>) -> Option<String> {
    let first = names.next()?;
    Some(if names.len() == 0 { first } else { format!("{first} and {} more", names.len()) })
}
