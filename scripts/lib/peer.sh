#!/usr/bin/env bash
# peer.sh NAME: installs another solver in an environment of its own, and prints that Python.
source "$(dirname "$0")/common.sh"
source "$ROOT/scripts/lib/python.sh"

make_environment ".venv-$1" "$([[ $1 == superdex ]] && echo 3.13 || echo 3.11)" "$1" >&2
printf '%s\n' "$ROOT/.venv-$1/bin/python"
