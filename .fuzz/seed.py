#!/usr/bin/env python3
"""Fills .fuzz/corpus with seeds from this project's own cases."""

import hashlib
import json
import re
import shlex
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
ROOT = FUZZ.parent
RUST_STRING = re.compile(r'r#"(.*?)"#|\br"(.*?)"|"((?:\\.|[^"\\\n])*)"')


def commands() -> Iterator[str]:
    for path in ROOT.glob("corpus/*.jsonl"):
        for line in path.read_text().splitlines():
            yield json.loads(line)["command"]
    for path in ROOT.glob("catalog/*.toml"):
        for entry in tomllib.loads(path.read_text()).values():
            for examples in entry.get("examples", {}).values():
                yield from examples


def strings(*patterns: str) -> Iterator[str]:
    """The string literals of Rust sources, whose tests are tables of programs."""
    for pattern in patterns:
        for path in ROOT.glob(pattern):
            for hashed, raw, plain in RUST_STRING.findall(path.read_text()):
                yield (hashed or raw or re.sub(r'\\(["\\])', r"\1", plain.replace("\\n", "\n")))


def words(command: str) -> str:
    try:
        return "\n".join(shlex.split(command))
    except ValueError:
        return command


def write(target: str, seeds: Iterable[str]) -> None:
    directory = FUZZ / "corpus" / target
    directory.mkdir(parents=True, exist_ok=True)
    for seed in map(str.encode, seeds):
        (directory / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


def main() -> None:
    write("shell", commands())
    write("shell", strings("tests/properties/*.rs"))
    for path in ROOT.glob("grammar-tests/*.cases"):
        cases = (line.partition(" ")[2] for line in path.read_text().splitlines())
        write("shell", (case.replace("␤", "\n").replace("␉", "\t") for case in cases))
    write("options", map(words, commands()))
    write("sed", strings("src/languages/sed.rs"))
    write("awk", strings("src/languages/awk/*.rs"))
    write(
        "filters",
        strings(
            "src/languages/[jp]*.rs",
            "src/languages/split*.rs",
            "src/languages/sql/*.rs",
        ),
    )


if __name__ == "__main__":
    main()
