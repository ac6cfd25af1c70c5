#!/usr/bin/env bash
# What the deployment scripts share. They run from the top of the clone.

# check "what holds" COMMAND...
check() {
  local claim=$1 output
  shift
  if ! output=$("$@" 2>&1); then
    printf 'FAILED  %s\n  %s\n%s\n' "$claim" "$*" "$output" >&2
    exit 1
  fi
  echo "ok  $claim"
}

eventually() {
  local deadline=$((SECONDS + 90))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { "$@"; return; }
    sleep 0.2
  done
}

# says PATTERN COMMAND...: the command works, and its output matches.
says() {
  local pattern=$1 output status=0
  shift
  output=$("$@" 2>&1) || status=$?
  echo "$output"
  ((status == 0)) && [[ $output =~ $pattern ]]
}

# refuses PATTERN COMMAND...: the command fails, and its output matches.
refuses() {
  local pattern=$1 output
  shift
  ! output=$("$@" 2>&1) && echo "$output" && [[ $output =~ $pattern ]]
}

show() { "$@" 2>&1 | sed 's/^/      /'; }
