#!/usr/bin/env bash
# Builds and runs tests/native/roofline.
source "$(dirname "$0")/common.sh"
source "$ROOT/scripts/lib/native.sh"

configure_native .venv build/python3.11 ON
compile build/python3.11 supple_roofline
exec "$ROOT/build/python3.11/supple_roofline"
