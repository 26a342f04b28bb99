# shellcheck shell=bash
# Sourced beside home.sh.

# take_turns NAME RUNS PEER COMMAND: the command's median time on $home/event.json, as a multiple of
# the peer's. They alternate for 20 rounds, since a machine's speed drifts within seconds.
take_turns() {
    local times=${home:?}/times.json ours theirs ratio
    isolated hyperfine --shell=none --style none --warmup 1 --runs $((($2 + 19) / 20)) \
        --parameter-scan round 1 20 --input "$home/event.json" --export-json "$times" "$3" "$4" \
        2>"$home/errors" || { cat "$home/errors" >&2 && exit 1; }
    read -r ours theirs ratio < <(jq -r --arg peer "$3" --arg ours "$4" '
        def median($command): [.results[] | select(.command | startswith($command)) | .times[]]
            | sort | .[length / 2 | floor] * 1000;
        [median($ours), median($peer)] | . + [.[0] / .[1]] | @tsv' "$times")
    printf '%-24s %8.2f ms = %.2f x %s (%.2f ms)\n' "$1" "$ours" "$ratio" "$3" "$theirs"
}
