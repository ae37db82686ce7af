//! What a track measures: its scores, and what every track measures besides.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    /// The track's metric at this place.
    Score(usize),
    NoAnswer,
    Seconds,
    Tokens,
    Usd,
    ToolCalls,
}

impl Measure {
    pub const BUILT_IN: [(&str, Self); 5] = [
        ("no_answer", Self::NoAnswer),
        ("seconds", Self::Seconds),
        ("tokens", Self::Tokens),
        ("usd", Self::Usd),
        ("tool_calls", Self::ToolCalls),
    ];

    /// Whether it comes from what a reply says of itself, so that a call with no reply leaves it unknown.
    pub fn is_reported_by_seat(self) -> bool {
        matches!(self, Self::Tokens | Self::Usd | Self::ToolCalls)
    }
}
