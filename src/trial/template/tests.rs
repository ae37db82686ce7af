use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::Template;
use super::limits::{MOST_CHAINED_STATEMENTS, MOST_TOKENS_IN_TAG};

fn render(source: &str) -> Result<String, String> {
    let columns = json!({"a": "x", "context": "abcdef", "options": {"A": "cork", "B": "lead"}, "note": null});
    let template = Template::compile(source).map_err(|mistake| mistake.problem().to_owned())?;
    template.render(|name| columns.get(name))
}

#[test]
fn templates_read_columns_as_python_users_write_them() {
    for (source, expected) in [
        ("{{ A }}", "x"),
        ("{{ options.B }}", "lead"),
        (
            "{% for k, v in options.items() %}{{ k }}={{ v }} {% endfor %}",
            "A=cork B=lead ",
        ),
        ("{{ context[:2] }} {{ options.A[1:] }}", "ab ork"),
        ("{{ context[::-1].upper() }}", "FEDCBA"),
        ("{% if note is none %}nothing{% endif %}", "nothing"),
        ("{{ {'k': {'n': a}}.k.n }}", "x"),
    ] {
        assert_eq!(render(source).as_deref(), Ok(expected), "{source}");
    }
}

#[test]
fn no_spelling_hides_that_a_template_reads_the_answer() {
    for source in ["{{ Answer }}", "{{ answer[:1] }}", "{{ answer.strip() }}"] {
        assert!(Template::built_in(source).reads("answer"), "{source}");
    }
}

#[test]
fn a_method_is_not_taken_for_an_attribute() {
    let template = Template::built_in("{{ switches.items() }} {{ switches.NEW }}");
    assert_eq!(template.variables().collect::<Vec<_>>(), ["switches", "switches.NEW"]);
}

#[test]
fn long_chains_are_refused_by_a_stated_limit() {
    let long = |link: &str| link.repeat(20_000);
    for source in [
        format!("{{{{ a{} }}}}", long(" ~ a")),
        format!("{{{{ a{} }}}}", long("|trim")),
        format!("{{{{ a{} }}}}", long(".b")),
        format!("{{{{ {}a }}}}", long("not ")),
        format!("{{{{ {}1 }}}}", long("- ")),
        format!("{{{{ {}a }}}}", long("a if a else ")),
        format!("{{{{ {{'k': {{'n': '}}}}'}}}}{} }}}}", long(" ~ a")),
        format!("{{% if a %}}{}{{% endif %}}", long("{% elif a %}")),
        long("{%- set a = [a] %}"),
    ] {
        let refusal = render(&source).unwrap_err();
        assert!(refusal.contains("past the limit"), "{refusal}");
    }
}

#[test]
fn chains_at_the_limits_render() {
    let terms = MOST_TOKENS_IN_TAG / 2;
    let joined = format!("{{{{ a{} }}}}", " ~ a".repeat(terms - 1));
    assert_eq!(render(&joined), Ok("x".repeat(terms)));
    let branches = "{% elif note %}no".repeat(MOST_CHAINED_STATEMENTS);
    let choice = format!("{{% if note %}}no{branches}{{% else %}}yes{{% endif %}}");
    assert_eq!(render(&choice).as_deref(), Ok("yes"));
}

#[test]
fn comments_and_raw_blocks_are_not_tags() {
    let words = "{{ word ".repeat(1000);
    let source = format!("{{# {words} #}}{{% raw %}}{words}{{% endraw %}}");
    assert_eq!(render(&source), Ok(words));
}

#[test]
fn a_namespace_works_but_cannot_hold_itself_or_grow_without_end() {
    let with_namespace = |body: &str| render(&format!("{{% set ns = namespace(v=[]) %}}{body}"));
    let gathered = with_namespace("{% for k in options %}{% set ns.v = ns.v + [k] -%} {% endfor %}{{ ns.v|join }}");
    assert_eq!(gathered.as_deref(), Ok("AB"));
    let in_itself = with_namespace("{% set ns.v = ns %}{{ ns|tojson }}").unwrap();
    assert_eq!(in_itself.replace(' ', ""), r#"{"v":{"v":[]}}"#);
    let deep = with_namespace("{% for i in range(50000) %}{% set ns.v = [ns.v] %}{% endfor %}{{ ns.v }}");
    assert!(deep.unwrap_err().contains("limit of 64 levels"));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn raw_text_is_printed_as_it_is(text in r#"(\{\{|\{%|\{#|\}\}|endraw|[{}%"é\n -]){0,12}"#) {
        prop_assert_eq!(render(&Template::source_that_prints(&text)), Ok(text));
    }

    #[test]
    fn any_text_renders_or_gets_a_message(
        source in r#"(\{\{|\{% set |\{% raw %\}|\{#|\}\}|%\}|a|ns\.v|[-=|:"'é\[\](){} ]){0,16}"#,
    ) {
        if let Err(message) = render(&source) {
            prop_assert!(!message.is_empty());
        }
    }
}
