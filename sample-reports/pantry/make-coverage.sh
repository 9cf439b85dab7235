#!/usr/bin/env bash
# Builds pantry with g++, runs each test program, and writes its tracefile to coverage/.
# Needs g++ and lcov 1.16.
set -euo pipefail

library=$(cd "$(dirname "$0")" && pwd -P)
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
cd "$build"

flags=(-std=c++17 -O0 --coverage -I "$library/include")
g++ "${flags[@]}" -c "$library"/src/*.cpp
objects=(./*.o)

for source in "$library"/tests/*_test.cpp; do
  name=$(basename "$source" .cpp)
  g++ "${flags[@]}" "$source" "${objects[@]}" -o "$name"
  rm -f ./*.gcda
  "./$name"
  lcov --quiet --capture --directory . --rc lcov_branch_coverage=1 --test-name "$name" \
    --include "$library/include/*" --include "$library/src/*" --output-file "$name.info"
  # Relative paths let the sample find its sources wherever it is checked out.
  sed "s|^SF:$library/|SF:pantry/|" "$name.info" > "$library/coverage/$name.info"
done
