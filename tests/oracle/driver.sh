#!/bin/bash
# Runs each NUL-terminated command on standard input. Opening a path under /oracle, which does not
# exist, marks in the trace where a command begins and ends.
exec >/dev/null 2>&1
cd ~/project || exit
GITHUB_TOKEN=$(<~/.env)
export GITHUB_TOKEN PYTHONDONTWRITEBYTECODE=1

# A process for signals to aim at.
sleep infinity &

# Corpora name directories that are not here; what follows `cd` should run all the same.
cd() { builtin cd "$@" || true; }

while IFS= read -rd '' oracle_command; do
  # The substitution lasts until background jobs, too, have closed descriptor 9.
  _=$(
    exec 9>&1 </sandbox/input >/sandbox/output 2>&1
    ulimit -c 0 -f 1024
    true 2>&- </oracle/begin
    eval "$oracle_command"
  )
  true <"/oracle/end/$?"
done
