# shellcheck shell=bash
# Read by bash and zsh before a command: every program, and the builtins in $STUBBED, only record
# their arguments in a file of their own.
if [[ -n ${ZSH_VERSION-} ]]; then zmodload zsh/system; fi

record() {
    # Zsh keeps a NUL in a word, and a real program would see the word end there.
    if [[ -n ${ZSH_VERSION-} ]]; then builtin set -- "${@%%$'\0'*}"; fi
    # shellcheck disable=SC2153,SC2154,SC2257 # The test and zsh set these; a builtin keeps the count.
    builtin printf '%s\0' "$@" >"$RECORDS.${BASHPID:-${sysparams[pid]}}.$((++RECORDED))"
}
command_not_found_handle() { record "$@"; }
command_not_found_handler() { record "$@"; }
for STUB in $(printf %s "$STUBBED"); do eval "$STUB() { record $STUB \"\$@\"; }"; done

# shellcheck disable=SC2123 # No real program may be found.
PATH=/nonexistent
# A tilde then expands to itself, as it is shown in a verdict.
HOME='~'
