#!/usr/bin/env bash
# Remakes report.png, the report's charts for a corpus. The picture has totals only.
# Usage: docs/report.sh CORPUS    ($CLASSIFY and $CHROMIUM name the programs)
set -euo pipefail
corpus=${1:?name a corpus}
docs=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

env -i HOME="$scratch" PATH="$PATH" "${CLASSIFY:-classify}" batch --mode reads \
  --html "$scratch/report.html" "$corpus" >/dev/null

as_root=()
[ "$(id -u)" != 0 ] || as_root=(--no-sandbox)
"${CHROMIUM:-chromium}" --headless "${as_root[@]}" --disable-gpu --disable-quic --no-first-run \
  --disable-background-networking --disable-component-update --disable-sync \
  --user-data-dir="$scratch/profile" --hide-scrollbars --window-size=1120,808 \
  --force-device-scale-factor=1.5 --screenshot="$docs/report.png" \
  "file://$scratch/report.html#charts" 2>/dev/null
