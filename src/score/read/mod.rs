//! Readers: what a piece of free text says. Each takes time in proportion to the text's length.
//!
//! Where a text could be read in two ways, a reader finds nothing: a wrong pass is worse than a miss.

/// Declares a regular expression that is compiled when it is first used.
macro_rules! pattern {
    ($(#[$doc:meta])* $name:ident = $text:expr) => {
        $(#[$doc])*
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("the pattern is valid"));
    };
}

pub mod choice;
mod cue;
mod decimal;
mod label;
mod markup;
pub mod number;
mod numeral;
mod plain;
pub mod text;
pub mod verdict;
