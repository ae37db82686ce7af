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
    /// The reply ended at a token limit.
    CutOff,
}

impl Measure {
    pub const BUILT_IN: [(&str, Self); 6] = [
        ("no_answer", Self::NoAnswer),
        ("seconds", Self::Seconds),
        ("tokens", Self::Tokens),
        ("usd", Self::Usd),
        ("tool_calls", Self::ToolCalls),
        ("cut_off", Self::CutOff),
    ];

    /// Whether no metric of a plan may have this name. The first release allowed `cut_off`, so a plan's own metric of
    /// that name takes the place of the built-in one.
    pub fn is_reserved(name: &str) -> bool {
        let mut built_in = Self::BUILT_IN.into_iter();
        built_in.any(|(known, measure)| known == name && measure != Self::CutOff)
    }

    /// Whether it comes from what a reply says of itself, so that a call with no reply leaves it unknown.
    pub fn is_reported_by_seat(self) -> bool {
        matches!(self, Self::Tokens | Self::Usd | Self::ToolCalls)
    }
}
