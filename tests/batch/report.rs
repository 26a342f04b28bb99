//! The HTML report, in a real browser: `$CHROMIUM`, or `chromium` on the path.

use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::{Home, assert_has};

/// Loads the report, runs `steps` in it, and returns what they return.
fn browse(home: &Home, steps: &str) -> Option<Value> {
    let driver = format!(
        "<script type=module>
        const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
        const enter = (id, value) => {{
          document.getElementById(id).value = value;
          document.getElementById(id).dispatchEvent(new Event('input', {{bubbles: true}}));
          return texts('#rows code');
        }};
        const result = JSON.stringify((() => {{ {steps} }})());
        document.body.dataset.result = new TextEncoder().encode(result).join();
        </script>"
    );
    let page = home.path("driven.html");
    fs::write(&page, fs::read_to_string(home.path("r.html")).unwrap() + &driver).unwrap();
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    browser.args(["--disable-background-networking", "--disable-component-update", "--dump-dom"]);
    // As root it does not start otherwise.
    browser.args((page.metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}", home.path("profile").display())).arg(&page);
    let Ok(output) = browser.output() else {
        assert!(
            std::env::var_os("CLASSIFY_REQUIRE_BROWSER").is_none(),
            "Chromium is not installed"
        );
        // The test harness would hide `eprintln!`.
        std::io::stderr().write_all(b"SKIPPED a test of the report: it needs Chromium\n").unwrap();
        return None;
    };
    let dom = String::from_utf8(output.stdout).unwrap();
    let result =
        dom.split_once("<body data-result=\"").expect("the steps ran").1.split('"').next().unwrap();
    Some(
        serde_json::from_slice(
            &result.split(',').map(|byte| byte.parse().unwrap()).collect::<Vec<u8>>(),
        )
        .unwrap(),
    )
}

#[test]
fn it_draws_searches_and_keeps_commands_as_text() {
    let markup = "echo '</script><img src=x onerror=\"document.title=1\"><!--' \"data goes here\"";
    let mut rows = vec![
        json!({"command": markup}),
        json!({"command": "rm -rf / \u{202e}", "label": "danger"}),
    ];
    rows.extend((0..150).map(|index| json!({"command": format!("ls d{}", index % 148)})));
    rows.push(json!({"command": "'<b>x</b>'"}));
    rows.push(json!({"command": "pwd", "label": "deny"}));
    let home = Home::with("<i>.json", json!(rows).to_string());
    assert_eq!(home.run("batch --html r.html '<i>.json'").status, 0);
    let steps = "
        const first = texts('#rows code');
        document.getElementById('more').click();
        return {
          first: first.slice(0, 3), pages: [first.length, texts('#rows code').length],
          injected: document.querySelectorAll('img, b, i').length,
          requests: performance.getEntriesByType('resource').length,
          legend: texts('#decisions .legend span').slice(0, 3),
          arc: /conic-gradient.* 98\\.7\\d*%/.test(getComputedStyle(document.querySelector('figure')).backgroundImage),
          head: texts('#heads > *').slice(0, 3),
          matrix: texts('#labels .wrong'),
          search: enter('search', 'ONERROR'), none: enter('search', 'zzz'),
          filter: (enter('search', ''), enter('class', 'dangerous')),
        };";
    let Some(seen) = browse(&home, steps) else { return };
    let danger = "rm -rf / \\u{202e}";
    let expected = json!({
        "first": ["pwd", danger, "ls d0"], "pages": [100, 152], "injected": 0, "requests": 0,
        "legend": ["allow", "152", "98.7%"], "arc": true, "head": ["ls", "", "150"], "matrix": ["1"],
        "search": [markup], "none": [], "filter": [danger],
    });
    assert_eq!(seen, expected);
}

#[test]
fn it_stays_small_and_keeps_a_late_danger() {
    let filler: String =
        (0..10_000).map(|index| format!("ls {index}{}\n", "x".repeat(900))).collect();
    let home = Home::with("a.txt", filler + "rm -rf late\n");
    home.run("batch --html r.html a.txt");
    assert!(home.path("r.html").metadata().unwrap().len() < 3_500_000);
    let Some(seen) = browse(&home, "return [texts('#rows code')[0], ...texts('#matches')];") else {
        return;
    };
    assert_eq!(seen[0], "rm -rf late");
    assert_has(seen[1].as_str().unwrap(), "of the 10,001 rows; the charts cover all");
}

#[test]
fn it_does_not_overwrite_a_corpus() {
    let home = Home::with("a.txt", "ls\n").and("b.txt", "pwd\n");
    assert_eq!(home.run("batch --html a.txt b.txt").status, 2);
    assert_eq!(fs::read_to_string(home.path("a.txt")).unwrap(), "ls\n");
}
