//! CSV and TSV.

use crate::{Home, assert_has, read, read_and_pipe};

#[test]
fn a_spreadsheets_table_needs_no_flags() {
    let tables = [
        "id,command\n1,\"echo \"\"a,b;c\"\"\"\n",
        "\u{feff}ID;Command\r\n1;\"echo \"\"a,b;c\"\"\"\r\n;\r\n",
        "id\tCommand Line\n1\techo \"a,b;c\"\n",
        "id, cmd \n1, \"echo \"\"a,b;c\"\"\"\n",
        "id|command|\n1|echo \"a,b;c\"|\n",
    ];
    for table in tables {
        assert_eq!(read_and_pipe("a.csv", table), ["2: echo \"a,b;c\""], "{table}");
    }
    assert_eq!(
        read("a.csv", "command\ncut -d, -f1 a\n\"a\"\"\"\n"),
        ["2: cut -d, -f1 a", "3: a\""]
    );
    assert_eq!(read("a.tsv", "command\tid\n\"$HOME/x\" -v\t1\n"), ["2: \"$HOME/x\" -v"]);
}

#[test]
fn titles_may_stand_above_the_header() {
    for title in ["sep=;\n\n", "Command\n\n", "Audit;\n;\n", "Exported;2024\nBy;me\n"] {
        assert_eq!(read("a.csv", format!("{title}id;command\n1;ls\n")), ["4: ls"], "{title}");
    }
}

#[test]
fn a_cell_may_span_lines() {
    assert_eq!(
        read("a.csv", "command,id\n\"ls\n\n\"\"a\"\"\",1\npwd,2\n"),
        ["2: ls\n\n\"a\"", "5: pwd"]
    );
}

#[test]
fn a_bad_row_shifts_no_other() {
    let table =
        "id,command\n1,\"ls\n2,pwd\n3,\"a\nb\"\n4,cut -d, x\n5\n6,\"a\"b\n7,\"open\n8,id\nTotal,\n";
    assert_eq!(
        read("a.csv", table),
        [
            "2! a quoted cell is not closed",
            "3: pwd",
            "4: a\nb",
            "6! the header has 2 cells but this row has 3: 4,cut -d, x",
            "7! the header has 2 cells but this row has 1: 5",
            "8! text follows a closing quote; double the quotes inside a cell",
            "9! a quoted cell is not closed",
            "10: id",
            "11! the cell in `command` is empty",
        ]
    );
}

#[test]
fn a_column_that_is_not_evident_is_asked_for() {
    let home = Home::with("a.csv", "When,What\n1,ls\n");
    assert_has(&home.read("a.csv")[0], "--column. The columns are `When`, `What`");
    assert_has(&home.read("--column who a.csv")[0], "no column `who`");
    assert_eq!(home.read("--column what a.csv"), ["2: ls"]);
    assert_eq!(home.read("--column 2 < a.csv"), ["1: What", "2: ls"]);
    assert_has(&read("a.csv", "command,Command\nls,pwd\n")[0], "more than one column");
}

#[test]
fn whatever_a_csv_writer_writes_is_read_back() {
    let mut random = fastrand::Rng::with_seed(7);
    for separator in [b',', b';', b'\t'] {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["note", "command"]).unwrap();
        let mut cell = || -> String {
            (0..random.usize(1..8))
                .map(|_| random.choice("a\"\",;\t\né".chars().collect::<Vec<_>>()).unwrap())
                .collect()
        };
        let rows: Vec<[String; 2]> = (0..3000).map(|_| [cell(), cell() + "x"]).collect();
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let found =
            Home::with("a.csv", writer.into_inner().unwrap()).run("batch --json a.csv").rows();
        let found: Vec<_> = found
            .iter()
            .map(|row| ["note", "command"].map(|key| row[key].as_str().unwrap()))
            .collect();
        assert_eq!(found, rows);
    }
}
