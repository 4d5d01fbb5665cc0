# shellcheck shell=bash
# What on-card's stages are made of: commands that end by $deadline and add to $log, and a verdict.

grace=2 # seconds from asking a command to stop until it is killed
output=$work/output
errors=$work/errors

pass() { verdict=passed detail=$1; }
fail() { verdict=FAILED detail=$1; }
skip() { verdict=skipped detail=$1; }

seconds_left() { echo $((deadline - SECONDS - grace)); }

# start SECONDS COMMAND...: starts it in the background, as the process group $!.
declare -A running=()
start() {
  timeout --kill-after=$grace "$@" </dev/null &
  running[$!]=1
}

# Waits for a group's leader, and ends whatever it left behind.
finish() {
  local status=0
  wait "$1" 2>/dev/null || status=$?
  kill -KILL -- "-$1" 2>/dev/null
  unset "running[$1]"
  return $status
}

stop() {
  local group
  for group in "$@"; do
    kill -KILL -- "-$group" "$group"
    finish "$group"
  done 2>/dev/null
}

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

# attempt COMMAND...: runs it for $share per cent (default: all) of the stage's remaining time. Its
# streams are left in $output and $errors. If it fails, $cause says why.
attempt() {
  local seconds=$(($(seconds_left) * ${share:-100} / 100)) began=$SECONDS status=0
  : >"$output" 2>"$errors"
  echo "\$ ${*//"$root/"/}" >>"$log"
  if ((seconds < 1)); then
    cause="no time was left"
    echo "[$cause]" >>"$log"
    return 1
  fi
  start "$seconds" "$@" >"$output" 2>"$errors"
  finish $! || status=$?

  cause=$(tail -n 1 "$errors" | cut -c 1-200)
  if ((status != 0 && SECONDS - began >= seconds)); then
    cause="stopped after $seconds s"
  elif ((status > 128)) || [[ ! $cause ]]; then
    cause="exit status $status"
  fi
  {
    excerpt "$errors"
    excerpt "$output"
    printf '[status %s after %s s]\n\n' $status $((SECONDS - began))
  } >>"$log"
  return $status
}

# launch NAME SECONDS COMMAND...: runs it beside the stages, until one of them collects it.
declare -A launched=()
launch() {
  start "${@:2}" >"$work/$1.output" 2>&1
  launched[$1]=$!
}

# collect NAME: waits for it until the deadline, and otherwise behaves as `attempt` does.
collect() {
  local group=${launched[$1]} status=0
  while kill -0 "$group" 2>/dev/null && (($(seconds_left) > 0)); do sleep 0.2; done
  if kill -0 "$group" 2>/dev/null; then
    stop "$group"
    status=124 cause="not done in time"
  else
    finish "$group" || status=$?
    cause=$(tail -n 1 "$work/$1.output" | cut -c 1-200)
  fi
  unset "launched[$1]"
  printf '$ (in the background) %s\n%s\n[status %s]\n\n' "$1" "$(excerpt "$work/$1.output")" \
    $status >>"$log"
  return $status
}

# Nothing may run beside a timed stage.
stop_background() {
  stop "${!running[@]}"
  launched=()
}
