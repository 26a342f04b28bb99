# shellcheck shell=bash
# Sourced: a throwaway home that has a rule file, grants, and OLD_GRANTS (default: 100,000) of
# finished sessions. LOG=false turns the log off.

# shellcheck source=benches/support/home.sh
source benches/support/home.sh
mkdir -p "$home/.config/classify" src
git init --quiet
touch src/main.rs

{
    printf 'version = 1\nlog.enabled = %s\n' "${LOG:-true}"
    for rule in 'allow:'{'npm test','npm run lint','cargo test','cargo clippy','go test',pytest} \
        'ask:'{'git rebase','docker run'} 'deny:'{'git push','terraform apply'}; do
        printf '\n[[rules]]\ndecision = "%s"\ncommand = "%s *"\n' "${rule%%:*}" "${rule#*:}"
    done
} >"$home/.config/classify/config.toml"
for command in 'make check' 'cargo fmt' 'git add .' 'npm install' 'ruff check'; do
    isolated classify grants add -- "$command" >/dev/null
done

seq "${OLD_GRANTS:-100000}" | awk '{
    printf "{\"version\":1,\"grant\":{\"decision\":\"allow\",\"kind\":\"head\",\"key\":\"make t%d\",", $1
    printf "\"lifetime\":\"session\",\"session\":\"finished-%d\",\"effects\":[\"execute\"]}}\n", $1 / 5
}' >>"$home/.local/state/classify/grants.jsonl"
