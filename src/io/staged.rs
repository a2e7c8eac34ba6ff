//! A file that takes the place of another only once it is whole.
//!
//! On Linux it has no name until then, so that even a killed process leaves nothing behind.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

/// Where writing to `path` leads: through symbolic links, as in other programs.
pub fn target(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|error| {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(error)?;
        Ok(fs::canonicalize(folder)?.join(name))
    })
}

pub struct Staged {
    pub file: File,
    temporary: Option<TempPath>,
    pub target: PathBuf,
}

impl Staged {
    /// An empty file in the folder of `path`, with the permissions of any file there now.
    pub fn beside(path: &Path) -> io::Result<Self> {
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let target = target(path)?;
        let (file, temporary) = if let Some(file) = unnamed::create(folder(&target)) {
            (file, None)
        } else {
            let create = |path: &Path| File::options().write(true).create_new(true).open(path);
            let (file, temporary) = named(&target, create)?.into_parts();
            (file, Some(temporary))
        };
        match fs::metadata(&target) {
            Ok(earlier) => file.set_permissions(earlier.permissions())?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
        Ok(Self { file, temporary, target })
    }

    /// Renames the file to its target.
    pub fn publish(self) -> io::Result<()> {
        let link = || named(&self.target, |path| unnamed::link(&self.file, path));
        let temporary =
            self.temporary.map_or_else(|| link().map(NamedTempFile::into_temp_path), Ok)?;
        drop(self.file);
        Ok(temporary.persist(self.target)?)
    }
}

/// Lets `make` create a file under a fresh name beside `target`.
fn named<F>(
    target: &Path,
    make: impl FnMut(&Path) -> io::Result<F>,
) -> io::Result<NamedTempFile<F>> {
    tempfile::Builder::new().prefix(".ngramfast-").suffix(".tmp").make_in(folder(target), make)
}

fn folder(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, io};

    fn alias(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }

    /// A file without a name, where the file system has them and they can be given one later.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
        Path::new(&alias(&file)).exists().then_some(file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, alias(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{File, Path, io};

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
