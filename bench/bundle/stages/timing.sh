# shellcheck shell=bash
# How fast is it? These stages fail on a wrong or a missing result, and never on a slow one.

python=${REEL_PYTHON:-python3}
tables=$out/benchmarks.md

# A first import can take long, so it runs beside the earlier stages. It leaves the card alone.
launch_pytorch_probe() {
  local probe='import sys, torch
if sys.argv[1] == "cuda" and not torch.version.cuda: sys.exit("its build has no CUDA")'
  launch pytorch "$python" -c "$probe" "$device"
}

# Waits for the probe, and then leaves the machine idle.
prepare_to_time() {
  if [[ ${launched[pytorch]:-} ]]; then
    collect pytorch || no_pytorch="no usable PyTorch: $cause"
  fi
  stop_background
}

stage_benchmarks() {
  prepare_to_time
  # On the CPU, the rows for one thread, the reference and the peers are left out.
  local filter='^layer/|/(cpu|cuda|cuda-tf32|cuda-bf16|cublas|cudnn)/'
  if attempt "$root/bin/reel-bench" --device "$device" --precision "$precision" \
    --benchmark_filter="$filter" --benchmark_min_time=0.02; then
    pass "$(grep -cE '^(kernel|layer)/' "$output") kernels and layers timed"
  else
    if grep -q 'ERROR OCCURRED' "$output"; then
      cause="$(grep -c 'ERROR OCCURRED' "$output") rows failed"
    fi
    fail "$cause"
  fi
  printf "## Kernels and layers\n\n\`\`\`\n%s\n\`\`\`\n\n" "$(cat "$errors" "$output")" >>"$tables"
}

# compare TABLE [OPTION...]: its speed-ups become the stage's detail.
compare() {
  prepare_to_time
  [[ $1 == tuning || ! ${no_pytorch:-} ]] || { skip "$no_pytorch"; return; }
  local status=0 ratios
  attempt "$python" -B "$root/bench/compare.py" "$data/snips/train" --only "$@" --turns 1 \
    --device "$device" --precision "$precision" --build "$root/bin" \
    --limit $(($(seconds_left) - 2)) || status=$?
  printf '%s\n\n' "$(<"$output")" >>"$tables"
  ratios=$(grep -oE '[0-9]+\.[0-9]+x' "$output" | tr '\n' ' ')
  if [[ ! -s $output ]]; then
    fail "$cause"
  elif ((status != 0)); then
    fail "${tables##*/} has gaps: $(grep -m 1 '^- ' "$output" | cut -c 3-200)"
  else
    pass "speed-ups ${ratios}($(grep -c '^- ' "$output") of PyTorch's variants failed)"
  fi
}

stage_tuning() { needs_card && compare tuning; }
stage_layers() { compare layers; }
stage_epoch() { compare epochs; }
stage_language() { needs_corpus && compare language --corpus "$corpus"; }
