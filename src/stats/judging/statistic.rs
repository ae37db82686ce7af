//! The names of a calibration's statistics.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Statistic {
    Agreement,
    Kappa,
    Sensitivity,
    Specificity,
    LengthBiasRight,
    LengthBiasWrong,
    NetWinRate,
    Consistency,
    PositionBias,
    LengthBias,
}

impl Statistic {
    /// Those of a judge that passes or fails one reply.
    pub const OF_REPLIES: [Self; 6] = [
        Self::Agreement,
        Self::Kappa,
        Self::Sensitivity,
        Self::Specificity,
        Self::LengthBiasRight,
        Self::LengthBiasWrong,
    ];

    /// Those of a judge that compares two replies.
    pub const OF_PAIRS: [Self; 6] = [
        Self::Agreement,
        Self::Kappa,
        Self::NetWinRate,
        Self::Consistency,
        Self::PositionBias,
        Self::LengthBias,
    ];

    /// Its key in JSON, and its name in `require`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Agreement => "agreement",
            Self::Kappa => "kappa",
            Self::Sensitivity => "sensitivity",
            Self::Specificity => "specificity",
            Self::LengthBiasRight => "length_bias_right",
            Self::LengthBiasWrong => "length_bias_wrong",
            Self::NetWinRate => "net_win_rate",
            Self::Consistency => "consistency",
            Self::PositionBias => "position_bias",
            Self::LengthBias => "length_bias",
        }
    }
}
