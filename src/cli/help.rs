//! The text of `bench --help`, which groups the commands by what people use them for.

use std::fmt::Write;

use clap::Command;

const GROUPS: [(&str, &[&str]); 7] = [
    ("Plan an experiment", &["init", "check", "items", "power", "seal"]),
    ("Run it", &["run", "merge"]),
    ("Read the results", &["report", "show", "runs", "diff", "compare"]),
    ("Check the judge", &["calibrate", "label", "rejudge", "sweep"]),
    ("Decide what ships", &["gate", "status", "override", "close", "verify"]),
    ("Set up your editor and shell", &["schema", "completions"]),
    ("Built-in examples", &["reference", "oracle"]),
];

const CLOSING: &str = "\
A prereg is a YAML file that describes one experiment. To try one, with no key or server:
  bench init && bench run first && bench gate first --format env

`bench COMMAND --help` shows a command's flags, with examples.

Exit codes:
  0  done; for `gate`, the change ships
  1  only from `gate`: the change does not ship
  2  a mistake in a file or on the command line
  3  calls failed, so there is no result (void)
  4  no result yet, or the result is out of date
  5  a sealed plan or a stored run was altered or damaged";

/// Replaces clap's single list of commands with the groups above.
pub fn with_groups(bench: Command) -> Command {
    let heading = *bench.get_styles().get_header();
    let literal = *bench.get_styles().get_literal();
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (title, names) in GROUPS {
        let _ = writeln!(template, "\n{heading}{title}:{heading:#}");
        for command in names.iter().filter_map(|name| bench.find_subcommand(name)) {
            let name = command.get_name();
            let about = command.get_about().unwrap_or_default();
            let _ = writeln!(template, "  {literal}{name:13}{literal:#}{about}");
        }
    }
    let _ = write!(template, "\n{heading}Options:{heading:#}\n{{options}}\n\n{CLOSING}");
    bench.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn every_command_is_in_exactly_one_group() {
        for command in Cli::command().get_subcommands() {
            let name = command.get_name();
            let groups = GROUPS.iter().filter(|(_, names)| names.contains(&name));
            assert_eq!(groups.count(), 1, "{name}");
        }
    }
}
