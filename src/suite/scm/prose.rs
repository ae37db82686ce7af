//! The words of a question. Conditions are flat lists, so no reader has to guess how "and" and "or" group.

use super::scenario::{Event, Fact, Join, Noise, Scenario};
use super::shape::Y;
use super::structure::{Kind, Puzzle};

/// The same for every question, so that it does not show which cannot be told.
const CLOSING: &str = "End your reply with the line `ANSWER: …`, giving just one of these: a probability (a decimal, \
    per cent or fraction, right to within 0.01), a count, `yes`, `no`, or, when the text above does not determine the \
    answer, `can't tell`.";

const EPISODES: &str = "In an invented world, each event below either happens or does not happen in an episode. \
    Every stated probability is a separate random draw, made once in each episode and independent of all the other \
    draws. Nothing else affects the events.";

const FORCING: &str = "A forced event ignores its own rule and draws. Every other event still follows its rule, and \
    reacts to a forced event as it would to a natural one.";

const KNOWN_DIAGRAM: &str = "The diagram below shows every direct causal link between them. Each variable also has \
    its own independent randomness, and there are no other common causes.";

const UNKNOWN_DIAGRAM: &str = "Their true causal diagram is unknown, but it has no cycles and there are no hidden \
    common causes. Unlimited passive observation shows exactly the conditional independences that the candidate diagram \
    below implies. The true diagram is one of those that imply exactly the same ones, and nothing more is known.";

pub fn scenario(scenario: &Scenario, names: &[String]) -> String {
    let rules = scenario
        .order
        .iter()
        .map(|&node| format!("- {}", rule(&names[node], &scenario.events[node], names)));
    let (given, forced) = (&scenario.given[..], &scenario.forced[..]);
    let seen = format!(
        "We watch one episode, picked at random, without interfering, and learn only this: {}.",
        facts(given, names, "happened", "did not happen")
    );
    let target = &names[Y];
    let question = match (given, forced) {
        (_, []) => format!("{seen}\nWhat is the probability that {target} happened in that episode?"),
        ([], _) => format!(
            "We intervene in a new episode, whatever its draws are: {}.\n{FORCING}\n\
             What is the probability that {target} happens in that episode?",
            facts(forced, names, "is forced to happen", "is forced not to happen")
        ),
        _ => format!(
            "{seen}\nNow imagine that same episode, with every draw coming out just as it did, but with one \
             change: {}.\n{FORCING}\n\
             What is the probability that {target} would have happened in the imagined episode?",
            facts(
                forced,
                names,
                "had been forced to happen",
                "had been forced not to happen"
            )
        ),
    };
    [EPISODES, &rules.collect::<Vec<_>>().join("\n"), &question, CLOSING].join("\n\n")
}

fn rule(name: &str, event: &Event, names: &[String]) -> String {
    match event {
        Event::Background(chance) => format!("{name}, a background factor, happens with probability {chance}%."),
        Event::Chance(chance) => format!("{name} happens with probability {chance}%."),
        Event::Ruled { join, causes, noise } => {
            let lead = match (join, causes.len()) {
                (_, 1) => "",
                (Join::All, 2) => "both of these hold: ",
                (Join::All, _) => "all of these hold: ",
                (Join::Any, _) => "at least one of these holds: ",
                (Join::OneOfTwo, _) => "one of these holds but not both: ",
            };
            let causes = facts(causes, names, "happens", "does not happen");
            let stops = |chance| format!("A glitch, with probability {chance}%, stops {name} from happening.");
            let triggers = |chance| format!("A trigger, with probability {chance}%, makes {name} happen regardless");
            let noise = match *noise {
                Noise::Reverses(chance) => {
                    format!("A glitch, with probability {chance}%, reverses the normal outcome for {name}.")
                }
                Noise::Stops(glitch) => stops(glitch),
                Noise::Triggers(trigger) => format!("{}.", triggers(trigger)),
                Noise::StopsAndTriggers(glitch, trigger) => {
                    format!("{} {}, even if the glitch strikes.", stops(glitch), triggers(trigger))
                }
            };
            format!("Normally, {name} happens if and only if {lead}{causes}. {noise}")
        }
    }
}

fn facts(facts: &[Fact], names: &[String], yes: &str, no: &str) -> String {
    let fact = |&(node, happens): &Fact| format!("{} {}", names[node], if happens { yes } else { no });
    facts.iter().map(fact).collect::<Vec<_>>().join("; ")
}

pub fn puzzle(puzzle: &Puzzle) -> String {
    let [x, y] = &puzzle.pair;
    let set = if puzzle.set.is_empty() {
        "the empty set".to_owned()
    } else {
        format!("the set {{{}}}", puzzle.set.join(", "))
    };
    let question = match puzzle.kind {
        Kind::Separated => format!(
            "Are {x} and {y} d-separated by {set}? That is, does the diagram guarantee that they are independent \
             once we condition on exactly that set?"
        ),
        Kind::Adjust => format!(
            "For the effect of {x} on {y}, is the back-door criterion met by {set}? That is, does the set hold no \
             descendant of {x}, and block every path between {x} and {y} that has an arrow into {x}?"
        ),
        Kind::Identifiable => format!(
            "These can never be measured: {}.\nIs the effect of {x} on {y} identifiable? That is, does the diagram \
             guarantee that the distribution of {y}, when {x} is forced to a value, can be computed from unlimited \
             passive observation of the measurable variables, in which every combination of their values occurs?",
            puzzle.hidden.join(", ")
        ),
        Kind::ClassSize => "How many diagrams could be the true one, counting the candidate?".to_owned(),
        Kind::Causes => format!("In the true diagram, is {x} a cause of {y}, directly or through other variables?"),
    };
    let (setting, link) = match puzzle.kind {
        Kind::ClassSize | Kind::Causes => (UNKNOWN_DIAGRAM, "In the candidate, "),
        Kind::Separated | Kind::Adjust | Kind::Identifiable => (KNOWN_DIAGRAM, ""),
    };
    let opening = format!(
        "An invented world has these variables: {}. {setting}",
        puzzle.nodes.join(", ")
    );
    let links: Vec<String> = puzzle
        .edges
        .iter()
        .map(|[from, to]| format!("- {link}{from} directly causes {to}."))
        .collect();
    [&opening, &links.join("\n"), &question, CLOSING].join("\n\n")
}
