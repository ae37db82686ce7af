use schemars::generate::SchemaSettings;

use super::console::pretty;
use super::{Console, Exit};
use crate::design::attribution::Certificate;
use crate::error::Result;
use crate::prereg::Written;
use crate::suite::Suite;
use crate::summary::Summary;

/// Print a JSON Schema, generated from this release's own types
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench schema prereg > schemas/prereg.schema.json")]
pub struct Args {
    /// Which one
    #[arg(value_enum)]
    of: Subject,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Subject {
    Prereg,
    Suite,
    Summary,
    Certificate,
}

impl Subject {
    pub fn schema(self) -> String {
        let (read, written) = (
            SchemaSettings::default().into_generator(),
            SchemaSettings::default().for_serialize().into_generator(),
        );
        pretty(&match self {
            Self::Prereg => read.into_root_schema_for::<Written>(),
            Self::Suite => read.into_root_schema_for::<Suite>(),
            Self::Summary => written.into_root_schema_for::<Summary>(),
            Self::Certificate => written.into_root_schema_for::<Certificate>(),
        })
    }
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        console.print(None, &self.of.schema()).map(|()| Exit::Done)
    }
}
