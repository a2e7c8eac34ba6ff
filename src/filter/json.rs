//! Reads one field of a JSON record, and adds others without touching the rest.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::Deserializer;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use super::Reason;

/// Why a record has no text, and what to tell the user.
pub type Fault = (Reason, String);

/// Reads a string. Half a surrogate pair becomes U+FFFD, as it does in a Python string.
struct Text;

impl<'a> DeserializeSeed<'a> for Text {
    type Value = Cow<'a, str>;

    fn deserialize<D: Deserializer<'a>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_bytes(self)
    }
}

impl<'a> Visitor<'a> for Text {
    type Value = Cow<'a, str>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'a [u8]) -> Result<Self::Value, E> {
        // SAFETY: every deserializer here reads a `str`, and this lies between two of its quotes.
        Ok(unsafe { str::from_utf8_unchecked(bytes) }.into())
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        if let Ok(text) = simdutf8::basic::from_utf8(bytes) {
            return Ok(text.to_owned().into());
        }
        // A surrogate arrives as three invalid bytes, of which only the first is 0xED.
        let mark = |invalid: &[u8]| if invalid == [0xED] { "\u{FFFD}" } else { "" };
        Ok(bytes.utf8_chunks().flat_map(|it| [it.valid(), mark(it.invalid())]).collect())
    }
}

/// Reads the string of one field of an object: the last, if the name repeats.
struct Field<'n>(&'n str);

impl<'a> Visitor<'a> for Field<'_> {
    type Value = Option<Cow<'a, str>>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut text = None;
        while let Some(name) = object.next_key_seed(Text)? {
            if name == self.0 {
                text = Some(object.next_value_seed(Text)?);
            } else {
                object.next_value::<IgnoredAny>()?;
            }
        }
        Ok(text)
    }
}

/// Reads every field of an object, leaving the values as they are written.
struct Fields;

impl<'a> Visitor<'a> for Fields {
    type Value = Vec<(Cow<'a, str>, &'a RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let next = || object.next_entry_seed(Text, std::marker::PhantomData).transpose();
        std::iter::from_fn(next).collect()
    }
}

fn parse<'a, V: Visitor<'a>>(record: &'a str, visitor: V) -> serde_json::Result<V::Value> {
    let mut json = serde_json::Deserializer::from_str(record);
    json.deserialize_map(visitor).and_then(|value| json.end().map(|()| value))
}

/// A record of the same length in which `NaN` and `Infinity`, which Python writes, are numbers.
fn with_finite_numbers(record: &str) -> Cow<'_, str> {
    const NUMBERS: [(&str, &str); 2] = [("NaN", "0.0"), ("Infinity", "0.000000")];
    let has = |word: &str| memchr::memmem::find(record.as_bytes(), word.as_bytes()).is_some();
    if !NUMBERS.iter().any(|it| has(it.0)) {
        return record.into();
    }
    let (mut is_outside, mut escaped) = (false, false);
    let is_quote = |c| {
        let is_quote = c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        is_quote
    };
    let finite = |part: &str| {
        is_outside = !is_outside;
        let numbers = NUMBERS.iter().filter(|_| is_outside);
        numbers.fold(part.to_owned(), |part, (word, number)| part.replace(word, number))
    };
    record.split_inclusive(is_quote).map(finite).collect::<String>().into()
}

/// The string in a record's `field`.
pub fn text<'a>(record: &'a str, field: &str) -> Result<Cow<'a, str>, Fault> {
    if let Ok(Some(text)) = parse(record, Field(field)) {
        return Ok(text);
    }
    let record = &*with_finite_numbers(record);
    if let Ok(Some(text)) = parse(record, Field(field)) {
        return Ok(text.into_owned().into());
    }
    let fields = parse(record, Fields).map_err(|error| {
        let how = match error.classify() {
            Category::Data => "not an object".into(),
            Category::Eof => "cut short".into(),
            _ => format!("not valid at byte {}", error.column()),
        };
        (Reason::Malformed, format!("malformed JSON ({how})"))
    })?;
    if fields.iter().any(|it| it.0 == field) {
        return Err((Reason::NoField, format!("the field {field:?} is not a string")));
    }
    let names: Vec<&str> =
        fields.iter().take(8).map(|it| &it.0[..it.0.floor_char_boundary(40)]).collect();
    Err((Reason::NoField, format!("no field {field:?} among {names:?}")))
}

/// Appends a valid `record` with these fields, whose values are JSON already.
///
/// Returns whether it had any of them, which are then replaced where they stand.
pub fn annotate(record: &str, fields: &[(&str, String)], output: &mut Vec<u8>) -> bool {
    let mended;
    let (finite, own) = if let Ok(own) = parse(record, Fields) {
        (record, own)
    } else {
        mended = with_finite_numbers(record);
        (&*mended, parse(&mended, Fields).unwrap_or_default())
    };
    let place = |value: &RawValue| -> Range<usize> {
        let start = value.get().as_ptr().addr() - finite.as_ptr().addr();
        start..start + value.get().len()
    };
    let (mut copied, close) = (0, record.trim_ascii_end().len() - 1);
    for (name, old) in &own {
        if let Some((_, new)) = fields.iter().find(|field| field.0 == name) {
            output.extend([&record[copied..place(old).start], new].concat().bytes());
            copied = place(old).end;
        }
    }
    output.extend_from_slice(&record.as_bytes()[copied..close]);
    for (name, value) in fields.iter().filter(|field| own.iter().all(|it| it.0 != field.0)) {
        output.extend(format!(", \"{name}\": {value}").bytes());
    }
    output.extend_from_slice(&record.as_bytes()[close..]);
    copied > 0
}
