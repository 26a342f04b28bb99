//! Text, compression, directories and standard input.

use std::io::Write;

use crate::{Home, assert_has, read, read_and_pipe};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn text_is_read_however_it_was_saved() {
    let utf16: Vec<u8> =
        "\u{feff}ls\r\n\r\necho é\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved: [&[u8]; 5] = [
        "ls\n\necho é".as_bytes(),
        "\u{feff}ls\r\n  \r\necho é\r\n".as_bytes(),
        "ls\r\recho é\r".as_bytes(),
        "ls\n\necho é\n\n".as_bytes(),
        &utf16,
    ];
    for content in saved {
        assert_eq!(read_and_pipe("a.TXT", content), ["1: ls", "3: echo é"]);
    }
    assert!(read_and_pipe("a.txt", "").is_empty());
}

#[test]
fn shell_that_resembles_another_format_is_text() {
    for command in [
        "{ ls; }",
        "[ -f x ] && ls",
        "[[ -d x ]]",
        "[ \"$a\" = b ]",
        "\"$tool\" x",
        "command -v ls",
        ": done",
    ] {
        assert_eq!(
            read_and_pipe("a.txt", format!("{command}\nls\n")),
            [&format!("1: {command}"), "2: ls"]
        );
    }
}

#[test]
fn nul_separates_commands_only_where_it_is_meant_to() {
    assert_eq!(read_and_pipe("commands", "ls\0echo a\necho b\0"), ["1: ls", "2: echo a\necho b"]);
    assert_eq!(read_and_pipe("a.txt", "ls\0x\npwd\n"), ["1: ls\0x", "2: pwd"]);
    assert_eq!(Home::with("a.txt", "ls\0a\nb\n").read("-0 a.txt"), ["1: ls", "2: a\nb\n"]);
}

#[test]
fn bytes_that_are_not_utf8_ask() {
    let rows = Home::with("a.txt", b"cat caf\xe9\nls\n").run("batch --json a.txt").rows();
    assert_eq!([&rows[0]["decision"], &rows[1]["decision"]], ["ask", "allow"]);
}

#[test]
fn compressed_files_are_known_by_their_content() {
    let table = b"command;id\nls;1\n";
    assert_eq!(read_and_pipe("a.csv.gz", gzip(table)), ["2: ls"]);
    assert_eq!(read_and_pipe("a.csv.zst", zstd::encode_all(&table[..], 0).unwrap()), ["2: ls"]);
    assert_eq!(read("a.txt", [gzip(b"ls\n"), gzip(b"pwd\n")].concat()), ["1: ls", "2: pwd"]);
}

#[test]
fn a_cut_archive_keeps_its_whole_rows_and_says_so() {
    let text: String = (0..40_000).map(|index| format!("echo {index} end\n")).collect();
    let archive = gzip(text.as_bytes());
    let run = Home::with("a.txt.gz", &archive[..archive.len() / 2]).run("batch --json a.txt.gz");
    let mut rows = run.rows();
    assert_eq!(run.status, 2);
    assert_has(rows.pop().unwrap()["error"].as_str().unwrap(), "cannot read on");
    assert!(
        rows.len() > 10_000
            && rows.iter().all(|row| row["command"].as_str().unwrap().ends_with(" end"))
    );
}

#[test]
fn a_directory_yields_its_corpora_in_order() {
    let home = Home::with("d/b/.bash_history", "pwd\n")
        .and("d/a.jsonl", r#"{"command": "ls"}"#)
        .and("d/c.json", r#"{"name": "a package"}"#)
        .and("d/prices.csv", "item,price\ntea,3\n")
        .and("d/README.md", "rm -rf is dangerous\n")
        .and("d/tool-results/out.txt", "output\n");
    assert_eq!(home.read("d"), ["1: ls", "1: pwd"]);
    assert_has(&home.run("batch d").stdout, "2 commands in 2 files, mode strict\n3 files skipped");
}

#[test]
fn what_cannot_be_read_is_named() {
    let run = Home::with("a.txt", "ls\n").run("batch --json a.txt missing.txt");
    assert_eq!((run.status, &*run.stdout), (2, ""));
    assert_has(&run.stderr, "missing.txt: No such file");
    assert_has(&read("a.xlsx", b"PK\x03\x04....")[0], "save it as CSV");
}
