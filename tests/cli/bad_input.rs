use crate::Office;

#[test]
fn a_bad_file_is_named_with_its_cause_and_the_others_are_still_checked() {
    let utf16: Vec<u8> = "\u{feff}(define)".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let deep = format!("(define (domain d) {}", "(and ".repeat(200_000));
    for (contents, cause, status) in [
        (&b""[..], "it is empty", 2),
        (b"\x7fELF\0\0", "it is binary", 2),
        (&utf16, "UTF-16", 2),
        (&vec![b' '; 17 << 20], "larger than the limit of 16 MB", 2),
        (b"(define (domain d) (:action a :effect (and (p", "it is cut short", 1),
        (b"Dear reader,", "expected `(define (domain NAME) ...)`", 1),
        (deep.as_bytes(), "deeper here than the limit of 128", 1),
    ] {
        let office = Office::new();
        office.write("other/bad.pddl", contents);
        let output = office.aem("check --format concise");
        let about_it: Vec<&str> =
            output.stdout.lines().filter(|line| line.contains("bad.pddl")).collect();
        assert!(matches!(about_it[..], [line] if line.contains(cause)), "{about_it:?}");
        assert!(output.stdout.contains("warning[dead-end]"));
        assert_eq!(output.status, status, "{cause}");
    }
}

#[test]
fn a_missing_file_or_no_world_is_misuse() {
    let office = Office::new();
    let output = office.aem("check . absent.pddl");
    assert!(
        output.status == 2
            && output.stdout.contains("there is no such file")
            && output.stdout.contains("dead-end")
    );
    office.write("notes/todo.txt", "");
    let output = office.aem("check notes");
    assert!(output.status == 2 && output.stderr.contains("no world in `notes`"));
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let expected = Office::new().aem("check --format json").stdout;
    let variants: [fn(String) -> Vec<u8>; 6] = [
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace(' ', "\t").into(),
        |text| text.to_uppercase().into(),
        |text| [text.as_bytes(), b"; caf\xe9 \xff)"].concat(),
    ];
    for variant in variants {
        let office = Office::new();
        for name in ["domain.pddl", "problem.pddl"] {
            office.write(name, variant(office.text(name)));
        }
        assert_eq!(office.aem("check --format json").stdout, expected);
    }
}

#[test]
fn fix_keeps_the_byte_order_mark_line_ends_and_raw_bytes() {
    let office = Office::new();
    let saved =
        |text: &str| [b"\xef\xbb\xbf; caf\xe9\r\n", text.replace('\n', "\r\n").as_bytes()].concat();
    let clean = office.text("domain.pddl");
    office.write("domain.pddl", saved(&clean.replace("\n  (:requirements :strips :typing)", "")));
    assert_eq!(office.aem("check --fix").stderr, "Fixed 1 finding in 1 file.\n");
    assert_eq!(office.bytes("domain.pddl"), saved(&clean.replace(":strips ", "")));
    assert_eq!(office.0.path().read_dir().unwrap().count(), 2);
}

#[test]
fn fix_and_fmt_keep_a_lone_carriage_return_as_the_line_end() {
    let office = Office::new();
    let clean = office.text("domain.pddl").replace('\n', "\r");
    office.write("domain.pddl", clean.replace("\r  (:requirements :strips :typing)", ""));
    office.aem("check --fix");
    office.aem("fmt");
    assert_eq!(office.text("domain.pddl"), clean.replace(":strips ", ""));
}

#[test]
fn where_a_broken_file_leaves_no_world_its_error_is_shown() {
    for (broken, given) in [("domain.pddl", "problem.pddl"), ("problem.pddl", "domain.pddl")] {
        let office = Office::new();
        office.write(broken, office.text(broken).replace("(define", "(defnie"));
        for command in ["check", "plan", "eval", "play"] {
            let output = office.aem(&format!("{command} {given}"));
            assert!((output.stdout + &output.stderr).contains("error[syntax]"), "{command}");
            assert!([1, 2].contains(&output.status));
        }
    }
}

#[test]
fn a_world_in_files_of_any_name_is_not_taken_for_a_planners_output() {
    let office = Office::new();
    office.write("rules.txt", office.text("domain.pddl").replace("room key", "\nroot room key"));
    assert_eq!(
        office.aem("check rules.txt problem.pddl --format json").json()["worlds"][0]["goal"],
        "reachable"
    );
}
