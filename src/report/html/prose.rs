//! A model's Markdown as HTML that loads nothing and runs nothing.
//!
//! Its own HTML is shown as text, and so are the addresses of its links and images. What is left is formatting.

use pulldown_cmark::{CowStr, Event, LinkType, Options, Parser, Tag, TagEnd, html};

const EXTENSIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH);

/// None if the text has no formatting, and so reads best as it is.
pub fn render(text: &str) -> Option<String> {
    let mut rewriter = Rewriter {
        source: text,
        addresses: Vec::new(),
    };
    let parser = Parser::new_ext(text, EXTENSIONS).into_offset_iter();
    let events: Vec<Event<'_>> = parser
        .map(|(event, range)| rewriter.rewrite(event, range.start))
        .collect();
    if !events.iter().any(is_formatting) {
        return None;
    }
    let mut rendered = String::new();
    html::push_html(&mut rendered, events.into_iter());
    Some(rendered)
}

fn is_formatting(event: &Event<'_>) -> bool {
    !matches!(
        event,
        Event::Text(_) | Event::HardBreak | Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph)
    )
}

struct Rewriter<'a> {
    source: &'a str,
    /// What to show at the end of each link or image that is open.
    addresses: Vec<String>,
}

impl<'a> Rewriter<'a> {
    fn rewrite(&mut self, event: Event<'a>, start: usize) -> Event<'a> {
        match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            Event::Start(Tag::Link {
                link_type: LinkType::Autolink | LinkType::Email,
                ..
            }) => self.open("", String::new()),
            Event::Start(Tag::Link { dest_url, .. }) => self.open("", format!(" ({dest_url})")),
            Event::Start(Tag::Image { dest_url, .. }) => self.open("[image: ", format!("] ({dest_url})")),
            Event::End(TagEnd::Link | TagEnd::Image) => Event::Text(self.addresses.pop().unwrap_or_default().into()),
            // A reply's headings are no part of the page's outline.
            Event::Start(Tag::Heading { .. }) => Event::Html("<p class=\"heading\">".into()),
            Event::End(TagEnd::Heading(_)) => Event::Html("</p>".into()),
            // Markdown would show 2*3*4 as 234, and 2**3 + 4**2 as 23 + 42.
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if self.is_within_a_word(start) => {
                Event::Text("*".into())
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if self.is_within_a_word(start) => {
                Event::Text("**".into())
            }
            // Models end a line where they mean it to end.
            Event::SoftBreak => Event::HardBreak,
            other => other,
        }
    }

    fn open(&mut self, opening: &'static str, ending: String) -> Event<'a> {
        self.addresses.push(ending);
        Event::Text(CowStr::Borrowed(opening))
    }

    /// Whether an asterisk stands at `at`, straight after a word, a number or a bracket.
    fn is_within_a_word(&self, at: usize) -> bool {
        let Some((before, after)) = self.source.split_at_checked(at) else {
            return false;
        };
        after.starts_with('*') && before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ')')
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use regex::Regex;

    use super::*;

    #[test]
    fn plain_text_and_arithmetic_are_left_as_they_are() {
        for text in [
            "The sum is 8.\nDone.",
            "2*3*4 = 24",
            "2**3 + 4**2",
            "(1+2)*3 and 4*5",
            "<answer>8</answer>",
        ] {
            assert_eq!(render(text), None, "{text}");
        }
    }

    #[test]
    fn links_and_images_become_their_words_and_their_addresses() {
        let rendered = render("**See** [this](javascript:go) ![a cat](cat.png) <b>now</b>").unwrap();
        let expected =
            "<p><strong>See</strong> this (javascript:go) [image: a cat] (cat.png) &lt;b&gt;now&lt;/b&gt;</p>\n";
        assert_eq!(rendered, expected);
    }

    /// What Markdown and HTML are made of.
    const PIECES: [&str; 32] = [
        "*",
        "**",
        "_",
        "~~",
        "`",
        "```",
        "\n",
        "\n\n",
        " ",
        "    ",
        "# ",
        "- ",
        "1. ",
        "> ",
        "|a|b|\n|-|:-|\n",
        "|",
        "[",
        "](",
        ")",
        "![",
        "]",
        "[x]: y",
        "<",
        ">",
        "<img src=x>",
        "<!--",
        "\"",
        "&",
        "\\",
        "é",
        "a",
        "<a:b>",
    ];

    static FORMATTING_TAG: LazyLock<Regex> = LazyLock::new(|| {
        let names = "p|em|strong|del|code|pre|ul|ol|li|blockquote|table|thead|tbody|tr|th|td|br /|hr /";
        Regex::new(&format!(r#"</?({names})( (class|start|style)="[^"<>]*")?>"#)).unwrap()
    });

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(2_000)
        })]

        #[test]
        fn only_formatting_tags_come_out(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..40)) {
            let rendered = render(&pieces.concat()).unwrap_or_default();
            prop_assert!(!FORMATTING_TAG.replace_all(&rendered, "").contains('<'), "{rendered}");
        }
    }
}
