//! Finds the training files of a folder, and their labels.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use super::{Recipe, codes};
use crate::io::display_name;
use crate::{Error, Result};

/// How deep subfolders are searched. It also ends a loop of links.
const DEPTH: usize = 4;

/// One training file.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    /// Whether its lines are words with counts, rather than running text.
    pub is_list: bool,
    pub weight: f64,
}

/// The files that share a name.
#[derive(Debug)]
pub struct Label {
    /// The code to answer with. `zho` and `zho_Hant` are two labels of one language.
    pub language: String,
    pub prior: f64,
    pub sources: Vec<Source>,
}

/// The label of a training file and whether it is a list, if `name` is that of one.
fn parse(name: &str) -> Option<(&str, bool)> {
    let extension = |name: &'_ str, wanted: &str| {
        Path::new(name).extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted))
    };
    let name = if extension(name, "gz") || extension(name, "zst") {
        name.rsplit_once('.')?.0
    } else {
        name
    };
    let label = name.split('.').next()?;
    let is_notes = ["readme", "license", "licence", "notice"].contains(&&*label.to_lowercase());
    ((extension(name, "txt") || extension(name, "tsv")) && !is_notes)
        .then(|| (label, extension(name, "tsv")))
}

/// The training files below `folder`, in a fixed order.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![(folder.to_owned(), 0)]);
    while let Some((folder, depth)) = folders.pop() {
        let fail = |source| Error::io(&display_name(&folder), source);
        for entry in fs::read_dir(&folder).map_err(fail)? {
            let path = entry.map_err(fail)?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with('.') {
                continue;
            }
            if path.is_dir() {
                folders.extend((depth < DEPTH).then_some((path, depth + 1)));
            } else if parse(&name).is_some() {
                files.push(path);
            }
        }
    }
    files.sort_unstable();
    Ok(files)
}

/// The labels of the files below `folder`.
pub fn labels(folder: &Path, recipe: &Recipe) -> Result<Vec<Label>> {
    let mut labels: BTreeMap<String, Label> = BTreeMap::new();
    let priors: HashMap<String, f64> =
        recipe.priors.iter().map(|(name, &prior)| (split(name).0, prior)).collect();
    let mut subfolders = Vec::new();
    for path in files(folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (label, is_list) = parse(&name).expect("only training files are listed");
        if label.contains(|c: char| c.is_control() || c == ',') {
            return Err(Error::file(
                &display_name(&path),
                "a label cannot hold a comma or a control character; rename the file",
            ));
        }
        let (label, language) = split(label);
        let prior = priors.get(&label).or(priors.get(&language)).copied().unwrap_or(1.0);
        let subfolder = path
            .parent()
            .and_then(Path::file_name)
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let source = Source {
            path,
            is_list,
            weight: recipe.weights.get(&subfolder).copied().unwrap_or(1.0),
        };
        labels
            .entry(label)
            .or_insert(Label { language, prior, sources: Vec::new() })
            .sources
            .push(source);
        subfolders.push(subfolder);
    }
    if labels.values().all(|label| label.language == crate::detect::UNDETERMINED) {
        let problem =
            "no training files here; name each by its language, as in en.txt or fra.tsv.gz";
        return Err(Error::file(&display_name(folder), problem));
    }
    check("prior", &priors, |name| {
        labels.iter().any(|(label, it)| label == name || it.language == *name)
    })?;
    check("weight", &recipe.weights, |name| subfolders.contains(name))?;
    Ok(labels.into_values().collect())
}

/// A label with its code shortened, and its language: the same without a script's suffix.
fn split(label: &str) -> (String, String) {
    let is_script = |it: &str| {
        it.len() == 4
            && it.bytes().enumerate().all(|(at, byte)| {
                byte.is_ascii_alphabetic() && byte.is_ascii_uppercase() == (at == 0)
            })
    };
    let bare =
        label.rsplit_once('_').filter(|parts| is_script(parts.1)).map_or(label, |parts| parts.0);
    let language = codes::shorten(bare);
    (format!("{language}{}", &label[bare.len()..]), language.to_owned())
}

fn check(
    what: &str,
    values: &HashMap<String, f64>,
    exists: impl Fn(&String) -> bool,
) -> Result<()> {
    for (name, value) in values {
        if !(value.is_finite() && *value > 0.0) {
            return Err(Error::Argument(format!(
                "the {what} of {name:?} must be above 0, not {value}"
            )));
        } else if !exists(name) {
            return Err(Error::Argument(format!(
                "a {what} is given for {name:?}, which is not in the folder"
            )));
        }
    }
    Ok(())
}
