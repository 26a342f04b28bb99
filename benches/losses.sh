#!/usr/bin/env bash
# In a repository with many tracked files and a `node_modules` as large, times the hook on deletions
# and resets against `git status`, and on a read against `cat`. The commands are only judged.
#
# Usage: benches/losses.sh [FILES [RUNS]]     (default: 100000 files, 20 runs)
# Needs hyperfine 1.16 and jq. CLASSIFY names the binary (default: a release build).
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=benches/support/turns.sh
source benches/support/turns.sh
files=${1:-100000} runs=${2:-20}

if [[ -z ${CLASSIFY:-} ]]; then
    cargo build --quiet --release --bin classify
    CLASSIFY=${CARGO_TARGET_DIR:-target}/release/classify
fi
# shellcheck source=benches/support/home.sh
source benches/support/home.sh

for top in src node_modules; do
    for ((directory = 0; directory < files / 50; directory++)); do
        echo "$top/p$((directory / 40))/d$directory"
    done | tee "$home/directories" | xargs mkdir -p
    awk '{ for (i = 0; i < 50; i++) { file = $0 "/f" i ".js"; print i >file; close(file) } }' \
        "$home/directories"
done
echo node_modules/ >.gitignore
isolated git init --quiet
# Git reads a file again if it is no older than the index.
sleep 1
isolated git add .
isolated git -c user.name=user -c user.email=user@example.com -c gc.auto=0 commit --quiet -m first

hook=("$home/bin/classify" hook claude-code --guard losses)
# compare COMMAND ANSWER RUNS PEER: the hook's median time as a multiple of the peer's.
compare() {
    event "$1" >"$home/event.json"
    # An answer that came from an error or a bound would time the wrong work.
    answer=$(isolated "${hook[@]}" <"$home/event.json")
    if [[ $answer != *"$2"* ]]; then
        echo "\`$1\` got $answer" >&2
        exit 1
    fi
    take_turns "$1" "$3" "$4" "${hook[*]}"
}

compare 'ls src' '"allow"' $((runs * 100)) cat
for command in 'rm -rf node_modules' 'rm src/p0/d0/f0.js' 'rm -rf src/p0' 'rm -rf src' \
    'git reset --hard' 'git clean -fdx'; do
    compare "$command" '{}' "$runs" 'git status'
done
echo 'with an uncommitted change:'
echo work >>src/p0/d0/f0.js
for command in 'rm -rf src' 'git reset --hard'; do
    compare "$command" 'src/p0/d0/f0.js' "$runs" 'git status'
done
