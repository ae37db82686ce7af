use serde_json::{Value, json};

use super::*;
use crate::suite::Cohort;

const OPEN: Cohort = Cohort::Open { seed: 1 };

fn suite(file: &str, columns: Value) -> Questions {
    serde_json::from_value(json!({"file": file, "columns": columns, "score": "exact"})).unwrap()
}

fn draw(suite: &Questions, content: &str, n: Option<usize>, cohort: Cohort) -> Result<Vec<Item>, Diagnostic> {
    let root = tempfile::tempdir().unwrap();
    std::fs::write(root.path().join(&suite.file), content).unwrap();
    let check = |item: &Item| match item.text("answer") {
        Some("seven") => Err(Diagnostic::new("this is not a number", "use digits")),
        _ => Ok(()),
    };
    let needs = Needs {
        columns: &["question".into(), "answer".into()],
        check: &check,
    };
    let mut items = Vec::new();
    suite.draw(root.path(), n, cohort, &needs, &mut |item| {
        items.push(item);
        Ok(())
    })?;
    Ok(items)
}

fn ids(rows: impl Iterator<Item = u32>, n: Option<usize>, cohort: Cohort) -> Result<Vec<u32>, Diagnostic> {
    let content = rows.fold("id,question,answer\n".to_owned(), |text, id| {
        format!("{text}{id},q,a\n")
    });
    Ok(draw(&suite("q.csv", json!({})), &content, n, cohort)?
        .iter()
        .map(|item| item.id().parse().unwrap())
        .collect())
}

#[test]
fn columns_are_renamed_and_rows_without_ids_are_numbered() {
    let content = "Prompt,Ground Truth,answer,history,cluster\n\
                   a,1,old,\"[{\"\"role\"\": \"\"user\"\", \"\"content\"\": \"\"Hi\"\"}]\",x \n\nb,2,old,,x\n";
    let renamed = suite("q.csv", json!({"question": "prompt", "answer": "Ground Truth"}));
    let expected = json!([
        {"id": "1", "question": "a", "answer": "1", "cluster": "x", "history": [{"role": "user", "content": "Hi"}]},
        {"id": "2", "question": "b", "answer": "2", "cluster": "x"},
    ]);
    assert_eq!(json!(draw(&renamed, content, None, OPEN).unwrap()), expected);
    let typo = suite("q.csv", json!({"cluster": "topc"}));
    let mistake = draw(&typo, "question,answer,topic\na,1,x\n", None, OPEN).unwrap_err();
    assert_eq!(
        (mistake.fix(), mistake.keys().unwrap().join(".")),
        ("did you mean `topic`?", "suite.columns.cluster".into())
    );
}

#[test]
fn answers_are_text_in_order_of_first_appearance() {
    let root = tempfile::tempdir().unwrap();
    std::fs::write(
        root.path().join("q.yaml"),
        "- answer: true\n- answer: [1.10, no, true]\n- answer: no",
    )
    .unwrap();
    assert_eq!(
        suite("q.yaml", json!({})).answers(root.path()).unwrap(),
        ["true", "1.10", "no"]
    );
}

#[test]
fn a_mistake_on_any_row_is_refused_even_if_one_row_is_drawn() {
    for (file, content, cause) in [
        (
            "q.csv",
            "id,question,answer\nx,a,1\ny,b,2\nx ,c,3",
            "`x` is on line 2 and on line 4",
        ),
        (
            "q.csv",
            "id,question,answer\nx,a,1\n,b,2",
            "`id` is given on line 2 but not on line 3",
        ),
        (
            "q.csv",
            "question,answer,stratum\na,1,\nb,2,x",
            "`stratum` is given on line 3 but not on line 2",
        ),
        (
            "q.csv",
            "note,questions,answer\n,a,1",
            "`columns: {question: questions}`",
        ),
        ("q.csv", "stratum,answer\nx,1", "give every row its `question`"),
        ("q.csv", "What is 2 + 2?,4\nWhat is 3 + 3?,6", "first row is data"),
        ("q.csv", "question,answer\na,1\nb, ", "empty `answer`"),
        ("q.csv", "question,answer\na,1\nb,seven", "q.csv, line 3"),
        (
            "q.csv",
            "question,answer,history\na,1,hello",
            "`history` is not valid JSON",
        ),
        ("q.csv", "question,answer\n", "no questions"),
        (
            "q.yaml",
            "- {question: a, answer: 1}\n- {question: b}",
            "this row has no `answer`",
        ),
        ("q.yaml", "- {question: a, answer: []}", "empty `answer`"),
        ("q.yaml", "- {question: a, answer: {b: 1}}", "`answer` is not text"),
        (
            "q.yaml",
            "- {question: a, answer: 1, history: [{role: user}]}",
            "turn 1",
        ),
    ] {
        let shown = draw(&suite(file, json!({})), content, Some(1), OPEN)
            .unwrap_err()
            .to_string();
        assert!(shown.contains(cause), "{cause}: {shown}");
    }
}

#[test]
fn a_seed_draws_the_same_questions_in_every_release_and_in_any_order_of_the_file() {
    assert_eq!(ids(0..20, Some(5), OPEN).unwrap(), [9, 12, 16, 17, 18]);
    assert_eq!(ids((0..20).rev(), Some(5), OPEN).unwrap(), [18, 17, 16, 12, 9]);
}

#[test]
fn the_dev_cohort_is_drawn_from_what_the_held_out_one_leaves() {
    for (n, left) in [(5, 5), (10, 10), (17, 3)] {
        let held_out = ids(0..20, Some(n), Cohort::HeldOut { seed: 2, dev: Some(2) }).unwrap();
        let dev = ids(0..20, Some(n), Cohort::Dev { seed: 2, held_out: 2 }).unwrap();
        assert_eq!((held_out.len(), dev.len()), (n, left));
        assert!(dev.iter().all(|id| !held_out.contains(id)));
    }
    assert!(
        ids(0..20, None, Cohort::Dev { seed: 1, held_out: 2 })
            .unwrap_err()
            .problem()
            .contains("no dev cohort")
    );
}

#[test]
fn more_items_than_the_file_has_are_refused_with_the_number_it_can_give() {
    let mistake = ids(0..20, Some(21), OPEN).unwrap_err();
    assert_eq!(mistake.keys().unwrap(), ["n"]);
    assert!(mistake.problem().ends_with("can give only 20"));
}
