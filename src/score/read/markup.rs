//! Removes the Markdown and LaTeX that only change how an answer looks.

use regex::Captures;

pattern!(LATEX_SPACE = r"\\[,;: ]|\\q?quad|~");
pattern!(
    STYLING = r#"(?x) (?:
        \*\* | __ | ` | "                 # bold, code and quotes
      | \\?\$ | \\[()\[\]]                # dollar signs, and the delimiters of a formula
      | \\! | \\displaystyle
      | \\(?:text|math)[a-z]* | \\mbox    # fonts
    )+"#
);

/// The text without styling. The braces of a command such as `\text{…}` stay.
pub fn without_styling(text: &str) -> String {
    let text = LATEX_SPACE.replace_all(text, " ");
    let is_digit = |c: char| c.is_ascii_digit();
    let replacement = |styling: &Captures<'_>| {
        let styling = styling.get_match();
        let parts_two_numbers =
            text[..styling.start()].ends_with(is_digit) && text[styling.end()..].starts_with(is_digit);
        if parts_two_numbers { " " } else { "" }
    };
    STYLING.replace_all(&text, replacement).into_owned()
}
