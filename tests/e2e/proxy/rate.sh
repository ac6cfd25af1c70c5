#!/usr/bin/env bash
# Compares the proxy with nginx's proxy_pass, on loopback, in alternating rounds. Needs nginx, wrk and curl.
#
#   tests/e2e/proxy/rate.sh [PAGEWARMD]      variables: KB=600 ROUNDS=5 DURATION=3 CONNECTIONS=16 PORT=18480 (uses 4)
set -euo pipefail
pagewarmd=${1:-build/bin/pagewarmd}
: "${KB:=600}" "${ROUNDS:=5}" "${DURATION:=3}" "${CONNECTIONS:=16}" "${PORT:=18480}"
PATH=$PATH:/usr/sbin

work=$(mktemp -d)
declare -A pid port
trap 'kill "${pid[@]}" 2>/dev/null || true; wait; rm -rf "$work"' EXIT
mkdir -p "$work/library/A/1" "$work/pages"
head -c "$((KB * 1024))" /dev/urandom | tee "$work/library/A/1/1.jpg" >"$work/pages/1.jpg"

# start_nginx NAME PORT LOCATION
start_nginx() {
  local kind paths=
  for kind in client_body proxy fastcgi uwsgi scgi; do paths+="${kind}_temp_path $work/$1-$kind; "; done
  cat >"$work/$1.conf" <<END
daemon off; master_process off; pid $work/$1.pid;
events {}
http {
  access_log off; sendfile on; keepalive_requests 1000000; $paths
  upstream pooled { server 127.0.0.1:$PORT; keepalive 32; keepalive_requests 1000000; }
  server { listen 127.0.0.1:$2; location / { $3 } }
}
END
  nginx -e stderr -c "$work/$1.conf" &
  pid[$1]=$! port[$1]=$2
}

start_nginx service "$PORT" "root $work/pages;"
start_nginx nginx "$((PORT + 1))" "proxy_pass http://127.0.0.1:$PORT;"
start_nginx nginx-tuned "$((PORT + 2))" 'proxy_pass http://pooled; proxy_http_version 1.1;
  proxy_set_header Connection ""; proxy_buffering off; proxy_buffer_size 256k; proxy_buffers 4 256k;'
"$pagewarmd" --library "$work/library" --data "$work/data" --listen 127.0.0.1:0 \
  --upstream "http://127.0.0.1:$PORT" --proxy-listen "127.0.0.1:$((PORT + 3))" 2>"$work/log" &
pid[pagewarmd]=$! port[pagewarmd]=$((PORT + 3))

proxies=(pagewarmd nginx nginx-tuned)
for name in "${proxies[@]}"; do
  curl -fs --retry 10 --retry-delay 1 --retry-all-errors -o "$work/copy" "http://127.0.0.1:${port[$name]}/1.jpg"
  cmp "$work/copy" "$work/pages/1.jpg"
done

cpu_ticks() { awk '{ print $14 + $15 }' "/proc/${pid[$1]}/stat"; }

# Prints pages a second, and the proxy's microseconds of CPU a page.
measure() {
  local before report
  before=$(cpu_ticks "$1")
  report=$(wrk -t1 -c"$CONNECTIONS" -d"$DURATION" --timeout 30 "http://127.0.0.1:${port[$1]}/1.jpg")
  if grep -E 'Non-2xx|Socket errors' <<<"$report" >&2; then exit 1; fi
  awk -v us="$((($(cpu_ticks "$1") - before) * 1000000 / $(getconf CLK_TCK)))" \
    '/requests in/ { pages = $1 } /^Requests.sec/ { print $2, us / pages }' <<<"$report"
}

# spread NAME COLUMN: the median, with the range
spread() {
  cut -d' ' -f"$2" "$work/$1.rounds" | sort -g |
    awk '{ v[NR] = $1 } END { printf "%.0f (%.0f to %.0f)", v[int((NR + 1) / 2)], v[1], v[NR] }'
}

for ((round = 0; round < ROUNDS; ++round)); do
  for name in "${proxies[@]}"; do measure "$name" >>"$work/$name.rounds"; done
done

echo "$KB KB pages, $CONNECTIONS connections, $ROUNDS rounds of $DURATION s, load average $(cut -d' ' -f1 /proc/loadavg)"
printf '%-12s %-24s %-24s %s\n' proxy 'pages a second' 'CPU us a page' "pagewarmd's rate over it"
ours=$(spread pagewarmd 1)
for name in "${proxies[@]}"; do
  rate=$(spread "$name" 1)
  ratio=$(awk "BEGIN { printf \"%.2f\", ${ours%% *} / ${rate%% *} }")
  printf '%-12s %-24s %-24s %s\n' "$name" "$rate" "$(spread "$name" 2)" "$ratio"
done
