//! Finds the training files of a folder, and their labels.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use super::{Recipe, UNDETERMINED, codes};
use crate::error::first_of;
use crate::io::{Compression, display_name};
use crate::{Error, Result};

/// How deep subfolders are searched. It also ends a loop of links.
const DEPTH: usize = 4;
/// How the names of hidden files, and of those about the data, begin.
const NOTES: [&str; 5] = ["", "readme", "license", "licence", "notice"];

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

/// The label in a file's name.
fn label_of(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

/// Whether a training file is a list, if `path` names one.
fn is_list(path: &Path) -> Option<bool> {
    match Compression::strip(path).extension()?.to_ascii_lowercase().to_str()? {
        "txt" => Some(false),
        "tsv" => Some(true),
        _ => None,
    }
}

/// The training files below `folder` in a fixed order, and whatever else is there but notes and models.
pub fn files(folder: &Path) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (mut paths, mut folders) = (Vec::new(), vec![(folder.to_owned(), 0)]);
    while let Some((folder, depth)) = folders.pop() {
        let fail = |source| Error::io(&display_name(&folder), source);
        for entry in fs::read_dir(&folder).map_err(fail)? {
            let path = entry.map_err(fail)?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            if path.is_dir() && depth < DEPTH && !name.starts_with('.') {
                folders.push((path, depth + 1));
            } else if !NOTES.contains(&label_of(&name)) && path.extension() != Some("ngf".as_ref())
            {
                paths.push(path);
            }
        }
    }
    paths.sort_unstable();
    Ok(paths.into_iter().partition(|path| is_list(path).is_some() && !path.is_dir()))
}

/// The labels of the files below `folder`, and notes on what may be a mistake.
pub fn labels(folder: &Path, recipe: &Recipe) -> Result<(Vec<Label>, Vec<String>)> {
    let mut labels: BTreeMap<String, Label> = BTreeMap::new();
    let priors: HashMap<String, f64> =
        recipe.priors.iter().map(|(name, &prior)| (split(name).0, prior)).collect();
    let mut subfolders = Vec::new();
    let (paths, skipped) = files(folder)?;
    let doubt = check_layout(folder, &paths)?;
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (label, is_list) = (label_of(&name), is_list(&path) == Some(true));
        if label.contains(|c: char| c.is_control() || c == ',') {
            return Err(Error::file(
                &display_name(&path),
                "a label cannot hold a comma or a control character; rename the file",
            ));
        }
        let (label, language) = split(label);
        let prior = priors.get(&label).or(priors.get(&language)).copied().unwrap_or(1.0);
        let above = subfolders_of(folder, &path);
        let weight = above.iter().filter_map(|name| recipe.weights.get(name)).product();
        let source = Source { path, is_list, weight };
        labels
            .entry(label)
            .or_insert(Label { language, prior, sources: Vec::new() })
            .sources
            .push(source);
        subfolders.extend(above);
    }
    if labels.values().all(|label| label.language == UNDETERMINED) {
        let problem =
            "no training files here; name each by its language, as in en.txt or fra.tsv.gz";
        return Err(Error::file(&display_name(folder), problem));
    }
    check("prior", &priors, |name| {
        labels.iter().any(|(label, it)| label == name || it.language == *name)
    })?;
    check("weight", &recipe.weights, |name| subfolders.contains(name))?;
    let note = first_of(skipped.iter().map(|path| display_name(path))).map(|names| {
        format!(
            "{names}: skipped; training files end in .txt or .tsv, perhaps with .gz or .zst, \
             and lie at most {DEPTH} folders deep"
        )
    });
    Ok((labels.into_values().collect(), note.into_iter().chain(doubt).collect()))
}

/// The names of the folders between `folder` and a file in it.
fn subfolders_of(folder: &Path, file: &Path) -> Vec<String> {
    let between = file.parent().and_then(|parent| parent.strip_prefix(folder).ok());
    between.into_iter().flatten().map(|name| name.to_string_lossy().into()).collect()
}

/// Looks for languages that stand elsewhere than at the start of each file's name.
///
/// It fails if all files have one label that is no language. Otherwise it may return a note.
fn check_layout(folder: &Path, paths: &[PathBuf]) -> Result<Option<String>> {
    let is_language = |name: &str| {
        codes::is_language(&name.split(['_', '-']).next().unwrap_or(name).to_lowercase())
    };
    let (mut labels, mut languages) = (BTreeSet::new(), BTreeSet::new());
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !is_language(label_of(&name)) {
            languages.extend(subfolders_of(folder, path).into_iter().find(|it| is_language(it)));
        }
        labels.insert(label_of(&name).to_owned());
    }
    let Some(label) = labels.iter().find(|it| !is_language(it)) else { return Ok(None) };
    let remedy = format!("begin each file's name with its language, as in en.{label}.txt");
    if labels.len() == 1 && paths.len() > 1 {
        let problem = format!("all files have the label {label:?}; {remedy}");
        return Err(Error::file(&display_name(folder), problem));
    }
    let note = format!("{label:?} is a label, and its folder is not; if that is wrong, {remedy}");
    Ok((languages.len() > 1).then_some(note))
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
