//! Text in JSON output.

/// `text` as a JSON string that stays on one line, even for readers that end lines as Unicode does.
pub fn json_string(text: &str) -> String {
    let quoted = serde_json::to_string(text).expect("any string is valid");
    let escape = |quoted: String, c: char| quoted.replace(c, &format!("\\u{:04x}", c as u32));
    ['\u{85}', '\u{2028}', '\u{2029}']
        .into_iter()
        .filter(|&c| text.contains(c))
        .fold(quoted, escape)
}
