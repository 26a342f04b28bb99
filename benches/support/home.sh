# shellcheck shell=bash
# Sourced: copies CLASSIFY into a throwaway $home, and enters its empty project.

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
mkdir "$home/bin" "$home/project"
cp "$CLASSIFY" "$home/bin/classify"
cd "$home/project" || exit

isolated() { env -i HOME="$home" PATH="$home/bin:$PATH" CLAUDE_PROJECT_DIR="$PWD" "$@"; }

# event COMMAND: what Claude Code sends to the hook.
event() {
    jq -n --arg home "$home" --arg cwd "$PWD" --arg command "$1" \
        '{session_id: "0b8e6f0c", transcript_path: "\($home)/transcript.jsonl", cwd: $cwd,
          permission_mode: "default", hook_event_name: "PreToolUse", tool_name: "Bash",
          tool_input: {command: $command}}'
}
