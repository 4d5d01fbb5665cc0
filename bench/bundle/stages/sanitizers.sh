# shellcheck shell=bash
# Does compute-sanitizer find a bad access or a race?

# sanitize WHAT TOOL ARGUMENT...: the verdict on reel with those arguments, under the tool.
sanitize() {
  local options=(--tool "$2" --error-exitcode 86 --print-limit 20) summary
  needs_card || return
  [[ $sanitizer ]] || { skip "no compute-sanitizer"; return; }
  # memcheck follows cuBLAS too, to catch bad arguments. Races inside it would not be ours.
  case $2 in
    memcheck) options+=(--padding 256) ;;
    racecheck) options+=(--kernel-name kns=4reel) ;;
  esac

  local status=0
  attempt env "${environment[@]}" "$sanitizer" "${options[@]}" "${loader[@]}" \
    "$root/libexec/reel" "${@:3}" --device cuda || status=$?
  summary=$(grep -m 1 -oE '(ERROR|RACECHECK) SUMMARY: .*' "$output")
  if grep -q 'Error: Device not supported' "$output" "$errors"; then
    skip "compute-sanitizer does not support this device"
  elif ((status != 0)); then
    fail "$1: ${summary:+$summary; }$cause"
  elif [[ $summary != *"SUMMARY: 0 "* ]]; then
    fail "$1: ${summary:-compute-sanitizer gave no summary}"
  else
    pass "$1: $summary"
  fi
}

stage_memcheck() { sanitize "scope small" memcheck check --scope small; }

# Three epochs, so that steps are run plainly, recorded and replayed.
stage_memcheck_training() {
  sanitize "the sample" memcheck train "$root/docs/sample/train" --dev "$root/docs/sample/test" \
    --epochs 3 -o "$work/sample.reel"
}

stage_racecheck() {
  local began=$SECONDS
  sanitize "scope quick" racecheck check --scope quick
  # The wider scope has about ten times the rows.
  if [[ $verdict == passed ]] && ((15 * (SECONDS - began + 1) < $(seconds_left))); then
    sanitize "scope small" racecheck check --scope small
  fi
}
