//! Tells a model's reasoning from its answer, where both are in one text.

const THINK: &str = "<think>";
const END_OF_THINK: &str = "</think>";

/// What opens a block of reasoning, and what closes it.
const BLOCKS: [(&str, &str); 5] = [
    (THINK, END_OF_THINK),
    ("<thinking>", "</thinking>"),
    ("<reasoning>", "</reasoning>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
];

/// Splits a text, as it arrives, into its first `<think>` block and the rest.
///
/// A server may have opened the block itself, so the text need not have `<think>` in it.
pub fn split_first_think(text: &str) -> (&str, &str) {
    match text.split_once(END_OF_THINK) {
        Some(parts) => parts,
        None if text.trim_start().starts_with(THINK) => (text, ""),
        None => ("", text),
    }
}

/// What follows the blocks of reasoning that open a text. A block that is never closed leaves nothing.
pub fn after_opening_blocks(mut text: &str) -> &str {
    while let Some((_, close)) = BLOCKS.iter().find(|(open, _)| text.trim_start().starts_with(open)) {
        text = text.split_once(close).map_or("", |(_, rest)| rest);
    }
    text
}

/// The text without the reasoning that opens it, and without any later `<think>` block or the draft before one.
pub fn without_reasoning(text: &str) -> &str {
    let text = after_opening_blocks(text);
    let text = text.rsplit_once(END_OF_THINK).map_or(text, |(_, rest)| rest);
    text.split_once(THINK).map_or(text, |(before, _)| before)
}

#[cfg(test)]
mod tests {
    use crate::trial::Reply;

    #[test]
    fn the_answer_is_what_no_reasoning_encloses() {
        for (text, answer) in [
            ("<think>6</think>5", "5"),
            ("6</think>6</think> 5", "5"),
            ("5<think>or 6", "5"),
            ("<thinking>6</thinking>\n[THINK]7[/THINK]\n5", "5"),
            (
                "<|channel|>analysis<|message|>6<|end|><|channel|>final<|message|>5",
                "5",
            ),
            ("<think>5", ""),
            (" <reasoning>5", ""),
            ("Use <reasoning>5</reasoning>", "Use <reasoning>5</reasoning>"),
        ] {
            assert_eq!(Reply::from_text(text).answer(), answer, "{text:?}");
        }
    }

    #[test]
    fn the_first_line_of_an_answer_keeps_its_indent_for_programs() {
        for (text, indented) in [
            ("    return 1\n", "    return 1"),
            ("\r\n \n\treturn 1", "\treturn 1"),
            ("<think>…</think>\n\n  return 1", "  return 1"),
            ("  <reasoning>…</reasoning>\n    return 1", "    return 1"),
            ("  <reasoning>…</reasoning> return 1", "return 1"),
            ("<think>…</think> return 1", "return 1"),
            ("   ", ""),
        ] {
            let reply = Reply::from_text(text);
            assert_eq!(reply.indented_answer(), indented, "{text:?}");
            assert_eq!(reply.answer(), indented.trim());
        }
    }
}
