use super::*;
use crate::notice::TableNotice;

#[test]
fn a_null_or_blank_verdict_is_void_and_a_row_without_one_needs_no_judge() {
    let rows = b"{\"tool\": 1}\n{\"verdict\": false}\n{\"verdict\": null}\n{\"id\": 7, \"verdict\": \" \"}\n";
    assert_eq!(
        swept(("a.jsonl", rows), Some("verdict")).unwrap(),
        Some((3, "line 3, 7".into()))
    );
    assert_eq!(swept(("a.jsonl", rows), Some("grade")).unwrap(), None);
    assert_eq!(swept(("a.jsonl", rows), None).unwrap(), None);
    assert_eq!(
        swept(("a.csv", b"ID;My Verdict\nq1;ok\nq2;\n;\n"), Some("My verdict")).unwrap(),
        Some((2, "q2".into()))
    );
    assert_eq!(
        swept(("a.csv", b"verdict\nok\n\"\"\n"), Some("verdict")).unwrap(),
        Some((2, "line 3".into()))
    );
    assert!(swept(("a.csv", b"id,verdict\n1,ok,2\n"), Some("verdict")).is_err());
}

#[test]
fn a_score_table_may_have_decimal_commas_booleans_and_blanks() {
    let table = b"Item;Arm;Score;Time\r\n1;old;0,5;3\r\n1 ; new;TRUE;4\r\n2;old;;5\r\n";
    assert_eq!(
        scores(&[("s.csv", table)], None).unwrap(),
        ["old 1 0.5", "new 1 1", "old 2 void"]
    );
    assert_eq!(
        scores(&[("s.csv", table)], Some("time")).unwrap(),
        ["old 1 3", "new 1 4", "old 2 5"]
    );
    let lines = br#"{"item": 1, "arm": "old", "score": null, "cluster": 4, "stratum": "rare"}"#;
    let expected = ScoreRow {
        item: "1".into(),
        arm: "old".into(),
        score: None,
        cluster: Some("4".into()),
        stratum: Some("rare".into()),
    };
    assert_eq!(
        read_scores(&written(&[("s.jsonl", lines)]).1, None, None).unwrap().rows,
        [expected]
    );
}

#[test]
fn a_score_table_that_is_ambiguous_is_refused() {
    for (table, cause) in [
        ("item;arm;score\n1;a;1,234", "write `1.234` or `1234`"),
        ("item;arm;score\n1;a;1.234\n1;b;0,5", "may mark thousands"),
        ("item,arm,score\n1,a,inf", "`inf` is not a finite number"),
        ("item,arm,score\n1,,1", "empty `arm`"),
        ("id,arm,score\n1,a,1", "no column is named `item`"),
        ("item,arm,points\n1,a,1", "`--metric NAME`"),
        (
            "item,arm,score,cluster\n1,a,1,x\n1,b,1,y",
            "the cluster `y` here, but `x` above",
        ),
        ("item,arm,score,stratum\n1,a,1,x\n2,a,1,", "every row its `stratum`"),
        ("item,arm,score\n", "no scores"),
    ] {
        assert_refused(&[("s.csv", table.as_bytes())], None, cause);
    }
}

#[test]
fn two_unicode_spellings_of_an_arm_or_an_item_are_one() {
    let table = "item,arm,score\n\u{e9},caf\u{e9},1\ne\u{301},cafe\u{301},0\n";
    let expected = ["caf\u{e9} \u{e9} 1", "caf\u{e9} \u{e9} 0"];
    assert_eq!(scores(&[("s.csv", table.as_bytes())], None).unwrap(), expected);
}

#[test]
fn files_that_score_the_same_trial_are_warned_of_and_repeats_in_one_file_are_not() {
    let notices = |second: &[u8]| {
        let (_folder, files) = written(&[("a.csv", b"item,arm,score\n1,x,1\n1,x,0\n2,x,1"), ("b.csv", second)]);
        read_scores(&files, None, None).unwrap().notices
    };
    assert_eq!(notices(b"item,arm,score\n1,y,1\n3,x,1"), []);
    let pooled = notices(b"item,arm,score\n1,y,1\n2,x,1\n2,x,0");
    assert!(matches!(&pooled[..], [TableNotice::PooledFiles { trials: 1, item, .. }] if item == "2"));
}
