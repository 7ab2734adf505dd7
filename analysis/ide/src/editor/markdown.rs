//! Builds a hover. The author's names cannot hold a backtick, and their comments are escaped.

use std::fmt::Display;

/// Longer listings are cut short.
const MAX_LINES: usize = 40;

#[derive(Default)]
pub struct Markdown(Vec<String>);

impl Markdown {
    /// A paragraph of our own words.
    pub fn line(&mut self, text: impl Into<String>) {
        self.0.push(text.into());
    }

    /// A paragraph of the author's.
    pub fn quote(&mut self, text: &str) {
        self.0.push(Self::escaped(text));
    }

    /// For the author's words, or a file's name, within a line.
    pub fn escaped(text: &str) -> String {
        let mut escaped = String::new();
        for character in text.chars() {
            if character.is_ascii_punctuation() {
                escaped.push('\\');
            }
            escaped.push(character);
        }
        escaped
    }

    pub fn listing(&mut self, language: &str, lines: impl IntoIterator<Item = impl Display>) {
        let mut lines: Vec<String> = lines.into_iter().map(|line| line.to_string()).collect();
        if lines.len() > MAX_LINES {
            let more = lines.split_off(MAX_LINES - 1).len();
            lines.push(format!("; and {more} more"));
        }
        if !lines.is_empty() {
            self.0.push(format!("```{language}\n{}\n```", lines.join("\n")));
        }
    }

    pub fn finish(self) -> Option<String> {
        if self.0.is_empty() { None } else { Some(self.0.join("\n\n")) }
    }
}
