# shellcheck shell=bash
# What on-card's stages are made of: commands that end by $deadline and add to $log, and a verdict.

output=$work/output
errors=$work/errors
stopped=124 # the status of a command that ran out of time

pass() { verdict=passed detail=$1; }
fail() { verdict=FAILED detail=$1; }
skip() { verdict=skipped detail=$1; }

seconds_left() { echo $((deadline - SECONDS)); }

# Starts a command in the background, as the job $!. `timeout` gives it a process group, and ends
# it even if this script has been killed.
declare -A running=()
start() {
  timeout --signal=KILL $((limit + 1)) "$@" </dev/null &
  running[$!]=1
}

is_running() { jobs -rp | grep -qx "$1"; }

# A process and its descendants: a tool such as compute-sanitizer may move them to other groups.
family() {
  local child
  echo "$1"
  while IFS=/ read -r _ _ child _; do
    family "$child"
  done < <(grep -lsE "^PPid:\s+$1$" /proc/[0-9]*/status)
}

# Ends whatever is left of a job, and returns its status. It waits only for `timeout`, since a
# process that is stuck in the driver may never end.
finish() {
  local doomed=()
  if is_running "$1"; then mapfile -t doomed < <(family "$1"); fi
  kill -KILL -- "-$1" "${doomed[@]}"
  unset "running[$1]"
  wait "$1"
} 2>/dev/null

# await JOB TIME: finishes the job when it ends, or else at that time.
await() {
  while is_running "$1"; do
    if ((SECONDS >= $2)); then
      finish "$1"
      return $stopped
    fi
    sleep 0.1
  done
  finish "$1"
} 2>/dev/null

# A flood of errors must not make a log too big to fetch, and its two ends say the most.
excerpt() {
  local half=100000
  if (($(wc -c <"$1") <= 2 * half)); then
    cat "$1"
  else
    head -c $half "$1"
    printf '\n[...]\n'
    tail -c $half "$1"
  fi
}

# explain STATUS FILE: sets $cause, from the last of the messages in the file if that will do.
explain() {
  cause=$(tail -n 1 "$2" | cut -c 1-200)
  if (($1 == stopped)); then
    cause="stopped at its time limit"
  elif (($1 > 128)) || [[ ! $cause ]]; then
    cause="exit status $1"
  fi
}

# attempt COMMAND...: runs it for $share per cent (default: all) of the stage's remaining time. Its
# streams are left in $output and $errors. If it fails, $cause says why.
attempt() {
  local seconds=$(($(seconds_left) * ${share:-100} / 100)) began=$SECONDS status=$stopped
  : >"$output" 2>"$errors"
  echo "\$ ${*//"$root/"/}" >>"$log"
  if ((seconds > 0)); then
    start "$@" >"$output" 2>"$errors"
    await $! $((began + seconds))
    status=$?
  fi
  explain $status "$errors"
  {
    excerpt "$errors"
    excerpt "$output"
    printf '[status %s after %s s, of %s allowed]\n\n' $status $((SECONDS - began)) $seconds
  } >>"$log"
  return $status
}

# launch NAME COMMAND...: runs it beside the stages, until one of them collects it.
declare -A launched=()
launch() {
  start "${@:2}" >"$work/$1.output" 2>&1
  launched[$1]=$!
}

# collect NAME: waits for it until the deadline. If it failed, $cause says why.
collect() {
  local status=0
  await "${launched[$1]}" "$deadline" || status=$?
  unset "launched[$1]"
  explain $status "$work/$1.output"
  printf '$ (in the background) %s\n%s\n[status %s]\n\n' "$1" "$(excerpt "$work/$1.output")" \
    $status >>"$log"
  return $status
}

stop_background() {
  local job
  for job in "${!running[@]}"; do finish "$job"; done
  launched=()
}
