#!/usr/bin/env bash
# Prints a program's man page, made from its --help and its commands', so that the two cannot disagree.
#
#   tools/man-page.sh build/bin/perf-report pagewarm-report
set -euo pipefail
program=$1 page=$2
name=$(basename "$program")

# Help text to roff. $1 is the macro for its headings.
to_roff() {
  sed -e 's/\\/\\e/g; s/-/\\-/g' -e "s/'/\\\\(aq/g" | awk -v heading="$1" '
    function text(line) { sub(/^ +/, "", line); print "\\&" line }
    function end_examples() { if (examples) print ".EE"; examples = 0 }
    /^ *$/ { next }
    /^Usage: / { print ".PP\n.B " substr($0, 8); next }
    /^[A-Z][^.]*:$/ {
      end_examples()
      sub(/:$/, "")
      print heading " \"" (heading == ".SH" ? toupper($0) : $0) "\""
      if (/^Examples/) { print ".EX"; examples = 1 } else listing = 1
      next
    }
    examples && /^ / { text($0); next }
    listing && /^  / && !/^                    / {
      sub(/^ +/, ""); sub(/, +\\-/, ",\\-")
      gap = match($0, /  +/) ? RSTART : length($0) + 1
      print ".TP\n.B " substr($0, 1, gap - 1)
      if (gap <= length($0)) text(substr($0, gap))
      next
    }
    /^[^ ]/ && (examples || listing) { end_examples(); listing = 0; print ".PP" }
    { text($0) }
    END { end_examples() }'
}

describe_commands() {
  local command
  for command in $("$program" "$@" --help | awk '/^[^ ]/ { listed = /^Commands:/ } listed && /^  [a-z]/ { print $1 }'); do
    echo ".SH \"$name ${*:+$* }$command\""
    "$program" "$@" "$command" --help | grep -v -e '--help  ' | to_roff .SS
    describe_commands "$@" "$command"
  done
}

summary=$("$program" --help | awk 'NF && !seen++ { sub(/[.:]( .*)?$/, ""); print tolower(substr($0, 1, 1)) substr($0, 2) }')
cat <<END
.TH ${page^^} 1 "" "pagewarm $("$program" --version | awk '{ print $NF }')" "User Commands"
.nh
.ad l
.SH NAME
${name//-/\\-} \\- $summary
.SH DESCRIPTION
$("$program" --help | to_roff .SH)
END
describe_commands
cat <<'END'
.SH "EXIT STATUS"
0 when done, 1 when it failed, 2 for a wrong call.
.SH "SEE ALSO"
.BR pagewarmd (1),
.BR pagewarm (1),
.BR pagewarm\-report (1),
.BR pagewarm\-bench (1),
and the manual in /usr/share/doc/pagewarm.
END
