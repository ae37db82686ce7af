//! `init`, `check`, `power`, `compare`, and what all commands have in common.

use serde_json::json;

use crate::support::{Project, Running, assert_near, notice_kinds, pair};

#[test]
fn init_writes_a_project_whose_next_steps_work_and_overwrites_nothing() {
    let project = Project::empty();
    project.write(".gitignore", "mine").bench("init").exits(0);
    assert!(project.read(".gitignore").starts_with("mine\n") && project.read(".gitignore").contains("\nsealed/*/\n"));
    for step in [
        "check first",
        "run first --dev",
        "seal first",
        "run first",
        "gate first",
        "verify",
    ] {
        project.bench(step).exits(0).never_says("warning");
    }
    let other = Project::empty();
    other
        .write("suites/sums.csv", "mine")
        .bench("init")
        .exits(2)
        .says("suites/sums.csv");
    assert_eq!(
        (other.files(""), other.read("suites/sums.csv")),
        (vec!["suites/sums.csv".to_owned()], "mine".to_owned())
    );
}

#[test]
fn every_commands_help_has_an_example_of_that_command() {
    let project = Project::empty();
    for command in project.commands() {
        let help = project.bench(&format!("{command} --help")).exits(0).stdout;
        assert!(
            help.split_once("Example")
                .is_some_and(|(_, examples)| examples.contains(&format!("bench {command}"))),
            "{help}"
        );
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_changes_no_exit_code() {
    let project = Project::new();
    project.set("when", "[qa.correct.losses > 0]");
    let reports = ["text", "markdown", "html", "csv"].map(|format| format!("report T --format {format}"));
    let others = [
        "run T",
        "items T",
        "status",
        "verify --json",
        "schema prereg",
        "completions bash",
        "--help",
    ];
    for (command, code) in others
        .into_iter()
        .chain(reports.iter().map(String::as_str))
        .map(|command| (command, 0))
        .chain([("gate T --format env", 1)])
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        Running::writing_to(project.command(command), writer.into())
            .finish()
            .exits(code)
            .never_says("error");
    }
}

#[test]
fn check_foretells_the_calls_that_a_run_makes_and_calls_nothing() {
    let project = Project::judged();
    project.set("repeats", "2");
    let forecast = project.bench("check T --json").exits(0).json();
    assert_eq!(
        [&forecast["calls"], &forecast["warnings"]],
        [&json!(2 + 12 * 2 * 2 * 2), &json!([])]
    );
    assert!(project.server.calls().is_empty() && !project.has("sealed"));
    assert_eq!(project.run(0)["cost"]["calls"], forecast["calls"]);
}

#[test]
fn check_warns_of_plans_that_are_valid_and_unwise() {
    let cases = [
        ("new", "{}", "identical_arms"),
        // Twelve wins of twelve leave the lower bound far below 90 points.
        ("when", "[qa.correct.diff_lower > 90pp]", "cannot_ship"),
        (
            "seat",
            "{kind: command, run: [./stand-ins/claude, -p]}",
            "claude_text_mode",
        ),
        ("budget", "{calls: 23}", "budget_too_small"),
    ];
    for (key, value, kind) in cases {
        let forecast = Project::new().set(key, value).bench("check T --json").exits(0).json();
        assert_eq!(notice_kinds(&forecast), [kind]);
    }
}

#[test]
fn power_gives_any_one_of_items_effect_and_power_from_the_others() {
    let project = Project::empty();
    let power = |given: &str| {
        project
            .bench(&format!("power --json --discordance 30% {given}"))
            .exits(0)
            .json()
    };
    let n = power("--effect 15pp")["n"].as_u64().unwrap();
    // Connor's (1987) normal approximation gives 103 pairs, and an exact interval needs some more.
    assert!((103..140).contains(&n), "{n}");
    assert!(power(&format!("--n {n} --effect 0.15"))["power"].as_f64().unwrap() >= 0.8);
    assert!((0.14..0.151).contains(&power(&format!("--n {n}"))["effect"].as_f64().unwrap()));
    assert!(power(&format!("--n {n} --effect 0"))["power"].as_f64().unwrap() <= 0.025);
    for mistake in [
        "--effect 0.4",
        "--n 0",
        "--n 9 --effect 0.1 --power 0.8",
        "--n 9 --power 1",
        "--n 9 --level 1",
    ] {
        project.bench(&format!("power --discordance 0.3 {mistake}")).exits(2);
    }
}

#[test]
fn compare_gives_a_score_table_the_numbers_of_the_run_that_made_it() {
    let project = Project::new();
    let mut expected = pair(&project.run(0), "correct").clone();
    expected["metric"] = json!("score");
    let compared = project
        .bench("compare results/T/001/items.csv --metric correct --against old --json")
        .exits(0)
        .json();
    assert_eq!(compared["tracks"]["scores"]["pairs"][0], expected);
}

#[test]
fn compare_takes_an_empty_score_or_a_missing_partner_for_a_void() {
    let project = Project::empty();
    let table = "item;arm;score\na;x;1\na;y;2\nb;x;1\nb;y;3,0\nc;x;1\nc;y;4\n";
    let pair = &project
        .write("scores.csv", table)
        .bench("compare scores.csv --json")
        .exits(0)
        .json()["tracks"]["scores"]["pairs"][0];
    // The differences 1, 2 and 3 have a standard error of 1/√3, and Student's t for two degrees of freedom is 4.302653.
    assert_near(&pair["lower"], 2.0 - 4.302_653 / 3_f64.sqrt());
    project.write("scores.csv", format!("{table}d;x;1\nd;y;\ne;x;0\n"));
    assert_eq!(
        project
            .bench("compare scores.csv --tolerate-voids 1 --json")
            .exits(3)
            .json()["voids"],
        2
    );
    project.bench("compare scores.csv --tolerate-voids 2").exits(0);
    project.bench("compare scores.csv --against z").exits(2);
}
