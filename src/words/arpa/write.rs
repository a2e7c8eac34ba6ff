//! Writes an ARPA file that the strictest readers accept.

use std::fmt::Write as _;
use std::ops::Range;
use std::path::Path;

use crate::Result;
use crate::hardware::append_bytes;
use crate::io::{Compression, Output};
use crate::ngram::{Trie, Vocab};
use crate::parallel::Job;

/// Whether a file of this name is to be written as ARPA.
pub fn is_arpa_name(path: &Path) -> bool {
    Compression::strip(path)
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("arpa"))
}

/// Writes a smoothed trie, compressed if the name says so.
pub fn write(vocab: &Vocab, trie: &Trie, path: &Path, job: &Job<'_>) -> Result<()> {
    let (mut output, compression) = (Output::create(path, job)?, Compression::of(path));
    let mut header = String::from("\\data\\\n");
    for depth in 0..trie.order() {
        let _ = writeln!(header, "ngram {}={}", depth + 1, trie.len(depth));
    }
    output.write(&compression.apply(header.into()))?;
    job.stage("writing", trie.nodes() as u64);
    for depth in 0..trie.order() {
        output.write(&compression.apply(format!("\n\\{}-grams:\n", depth + 1).into()))?;
        job.pipeline(
            job.ranges(trie.len(depth), 1 << 13).map(Ok),
            |_| (),
            |(), nodes| {
                job.advance(nodes.len() as u64);
                Ok(compression.apply(lines(vocab, trie, depth, nodes)))
            },
            |bytes| output.write_now(&bytes),
        )?;
    }
    output.write(&compression.apply("\n\\end\\\n".into()))?;
    output.finish()
}

fn lines(vocab: &Vocab, trie: &Trie, depth: usize, nodes: Range<usize>) -> Vec<u8> {
    let spans = |ids: Vec<u32>| ids.iter().map(|&id| vocab.span(id)).collect::<Vec<_>>();
    let columns: Vec<_> =
        trie.ngrams(depth, nodes.clone().collect()).into_iter().map(spans).collect();
    let (level, mut floats) = (&trie.levels[depth], zmij::Buffer::new());
    let mut number = |value: f32, text: &mut Vec<u8>| match value {
        0.0 => text.push(b'0'),
        _ if !value.is_finite() => text.extend(b"-99"),
        _ => append_bytes(text, floats.format_finite(value).as_bytes()),
    };
    let words: usize = columns.iter().flatten().map(|span| span.len() + 1).sum();
    let mut text = Vec::with_capacity(words + 32 * (nodes.len() + 1));
    for (at, node) in nodes.enumerate() {
        number(level.prob(node), &mut text);
        for (place, column) in columns.iter().enumerate() {
            vocab.prefetch(column.get(at + 6).unwrap_or(&column[at]));
            text.push(if place == 0 { b'\t' } else { b' ' });
            vocab.append(column[at].clone(), &mut text);
        }
        // pyctcdecode skips unigrams without a back-off weight.
        if depth == 0 || depth + 1 < trie.order() {
            text.push(b'\t');
            number(level.backoff(node), &mut text);
        }
        text.push(b'\n');
    }
    text
}
