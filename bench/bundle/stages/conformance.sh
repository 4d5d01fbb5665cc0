# shellcheck shell=bash
# Does the device compute the right things?

stage_machine() {
  {
    cat "$root/BUILD"
    uname -srm
    echo "$(nproc) processors; $(grep -m 1 'model name' /proc/cpuinfo | cut -d: -f2-)"
    echo "glibc: ${loader[0]:-that of the machine}"
    echo "cuBLAS: ${REEL_CUBLAS_DIR:-left to the loader}"
    echo "CUDA_VISIBLE_DEVICES=$CUDA_VISIBLE_DEVICES"
  } >>"$log"
  attempt "$reel" --version || { fail "reel does not start: $cause"; return; }
  if [[ $device == cpu ]]; then
    pass "$(nproc) processors"
  elif grep -qx 'CUDA: none' "$root/BUILD"; then
    fail "this bundle was built without CUDA"
  elif [[ ! $smi ]]; then
    skip "no nvidia-smi"
  elif share=50 attempt "$smi" --id="$CUDA_VISIBLE_DEVICES" --format=csv,noheader \
    --query-gpu=name,driver_version,memory.total; then
    pass "$(head -n 1 "$output")"
    attempt "$smi" # shows who else is using the card
  else
    skip "nvidia-smi failed: $cause"
  fi
}

stage_check() {
  if attempt "$reel" check --device "$device"; then
    pass "$(tail -n 1 "$output")"
  else
    fail "$cause"
    # A crash of the card fails every later case, so each kernel that failed gets a fresh start.
    local kernel kernels
    mapfile -t kernels < <(awk '$2 ~ /^[0-9]+$/ && $3 ~ /^[1-9][0-9]*$/ { print $1 }' "$output")
    for kernel in "${kernels[@]}"; do
      attempt "$reel" check --device "$device" --scope small --kernel "$kernel"
    done
  fi
}

# run_tests FILTER [VARIABLE=VALUE...]
run_tests() {
  local program passed=0 skipped=0 failures=() count settings=("${@:2}")
  if [[ $device == cuda ]]; then settings+=(REEL_REQUIRE_CARD=1); fi
  for program in "$root"/bin/*_tests; do
    # One that hangs leaves the others some time.
    if ! share=70 attempt env -u REEL_DATA "${settings[@]}" "$program" --gtest_filter="$1"; then
      count=$(sed -n 's/^\[  FAILED  \] \([0-9]*\) test.*/\1/p' "$output")
      failures+=("${program##*/}: ${count:+$count failed, }$cause;")
    fi
    passed=$((passed + $(grep -c '^\[       OK \]' "$output")))
    skipped=$((skipped + $(grep -c '^\[  SKIPPED \].* ms)$' "$output")))
  done
  if ((${#failures[@]})); then
    fail "${failures[*]} $passed passed"
  elif ((passed == 0)); then
    fail "no test passed"
  else
    pass "$passed passed, $skipped skipped"
  fi
}

stage_card_tests() {
  needs_card || return
  run_tests '*/Card' "REEL_DATA=$data"
}

# These include the card among "every device". Without data, they leave out long CPU trainings.
stage_tests() { run_tests '-*/Card:*Emulat*'; }
