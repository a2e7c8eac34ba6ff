//! How well a text's words suit one class, whatever the other classes make of them.
//!
//! The best class is no answer if the text is in a language that the model lacks. Such a text
//! has fewer of the class's function words than it should, and more words that the class finds
//! strange.

use super::model::CLIP;
use super::rows::{Row, Rows, Slot};

/// How a listed word relates to a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// A function word that suits the class about as well as any.
    Function,
    /// Another word that suits no class better.
    Own,
    /// A word that suits other classes somewhat better.
    Shared,
    /// A word that suits other classes far better.
    Foreign,
    /// A function word of other classes only.
    ForeignFunction,
}

/// The number of relations.
pub const RELATIONS: usize = 5;

/// What a class's own text is like, as far as training can tell.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Profile {
    /// The share of its running words that the dictionary lacks, in 256ths.
    pub unlisted: u8,
    /// The share of the others in each relation, in 256ths.
    pub relations: [u8; RELATIONS],
    /// The usual surprise of a letter in one of its rare words, in 32nds of a nat.
    pub surprise: u8,
}

/// How the word in this slot relates to `class`.
#[inline]
pub fn relation(words: &Rows, slot: Slot<'_>, class: usize, width: usize) -> Relation {
    let row = words.row(slot, width);
    let best = match row {
        Row::Sparse(pairs) => pairs.first().map_or(0, |pair| pair[1].into()),
        Row::Dense(_) => CLIP,
    };
    let weight = row.weight(class);
    match (slot.is_flagged(), if weight == 0 { CLIP } else { best - weight }) {
        (true, ..=16) => Relation::Function,
        (false, ..=4) => Relation::Own,
        (_, ..=32) => Relation::Shared,
        (false, _) => Relation::Foreign,
        (true, _) => Relation::ForeignFunction,
    }
}
