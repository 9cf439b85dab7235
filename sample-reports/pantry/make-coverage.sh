#!/usr/bin/env bash
# Measures pantry with g++, and exports the result to coverage/. Needs covsite, CMake and googletest.
set -euo pipefail

library=$(cd "$(dirname "$0")" && pwd -P)
copy=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$copy"' EXIT
cp -R "$library" "$copy/pantry"
cd "$copy"

CXX=g++ covsite measure pantry
# Relative paths let the sample find its sources wherever it is checked out.
covsite export reports --strip-prefix "$copy" --exclude pantry/tests --format json -o "$library/coverage/pantry.json"
