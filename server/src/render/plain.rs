//! Markdown as plain text, for an editor that shows nothing else.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

pub(crate) fn from_markdown(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Text(words) | Event::Code(words) => text += &words,
            Event::Html(words) | Event::InlineHtml(words) => text += &words,
            Event::Start(Tag::Item) => text += "- ",
            Event::End(TagEnd::Paragraph) => text += "\n\n",
            Event::End(TagEnd::CodeBlock | TagEnd::Item | TagEnd::List(_))
            | Event::SoftBreak
            | Event::HardBreak => text += "\n",
            _ => {}
        }
    }
    text.trim_end().to_owned()
}
