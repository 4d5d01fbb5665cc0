# shellcheck shell=bash
# Does the card train as the CPU does? Models are kept as $work/DEVICE-SEED.reel.

seeds=(1 2 3)
metrics=(intent_accuracy slot_f1)
most_apart=0.5         # points, between the devices' mean scores
most_apart_swapped=0.3 # for one model on both: a near tie or two may fall the other way
most_megabytes=1000
test=$data/snips/test

train=("$reel" train "$data/snips/train")
if [[ -d $data/snips/dev ]]; then train+=(--dev "$data/snips/dev"); fi
train+=(${epochs:+--epochs "$epochs"})

# These take longest, so they run beside the stages that are not timed.
launch_cpu_trainings() {
  local seed threads=$(($(nproc) >= 8 ? 2 : 1))
  for seed in "${seeds[@]}"; do
    launch "cpu-$seed" "${train[@]}" --device cpu --threads $threads --seed "$seed" \
      -o "$work/cpu-$seed.reel"
  done
}

collect_cpu_trainings() {
  local seed
  for seed in "${seeds[@]}"; do
    collect "cpu-$seed" || { fail "seed $seed on the CPU: $cause"; return 1; }
  done
}

needs_model() {
  [[ -f $work/$1.reel ]] || { skip "the stage training gave no model $1"; return 1; }
}

# evaluate DEVICE MODEL...: sets $scores to their mean on $test for each of two metrics, in per cent.
evaluate() {
  local model metric value rows=
  for model in "${@:2}"; do
    attempt "$reel" eval "$work/$model.reel" "$test" --device "$1" ||
      { fail "$model on $1: $cause"; return 1; }
    for metric in "${metrics[@]}"; do
      value=$(awk -v name="$metric" '$1 == name && NF == 2 { print $2 }' "$output")
      [[ $value =~ ^[0-9.]+$ ]] || { fail "$model on $1 has no $metric"; return 1; }
      rows+="$value "
    done
    rows+=$'\n'
  done
  scores=$(printf %s "$rows" |
    awk '{ a += $1; b += $2 } END { printf "%.2f/%.2f", a / NR, b / NR }')
}

# within POINTS SCORES SCORES
within() {
  awk -F / -v most="$1" '{ most += 1e-9; exit ($1 - $3)^2 > most^2 || ($2 - $4)^2 > most^2 }' \
    <<<"$2/$3"
}

# The whole card's memory: in a container, nvidia-smi often cannot tell one process from another.
watch_memory() {
  local sample=("$smi" --id="$CUDA_VISIBLE_DEVICES" --query-gpu=memory.used
    "--format=csv,noheader,nounits")
  share=10 attempt "${sample[@]}" || return
  cp "$output" "$work/memory.idle"
  launch memory bash -c 'while "$@"; do sleep 0.3; done' - "${sample[@]}"
}

stage_training() {
  if [[ $device == cpu ]]; then
    collect_cpu_trainings && evaluate cpu "${seeds[@]/#/cpu-}" && pass "intents/slots $scores"
    return
  fi
  local seed began times=()
  if [[ $smi ]]; then watch_memory; fi
  for seed in "${seeds[@]}"; do
    began=$SECONDS
    attempt "${train[@]}" --device cuda --threads 2 --seed "$seed" -o "$work/cuda-$seed.reel" ||
      { fail "seed $seed: $cause"; break; }
    times+=("$((SECONDS - began)) s")
    pass "seeds ${seeds[*]} took ${times[*]}"
  done
  if [[ ${launched[memory]:-} ]]; then finish "${launched[memory]}"; fi
}

stage_memory() {
  needs_card && needs_model cuda-1 || return
  [[ $smi ]] || { skip "no nvidia-smi"; return; }
  local mebibytes megabytes
  mapfile -t mebibytes < <(grep -hsxE '[0-9]+' "$work"/memory.{idle,output} | sort -nu)
  echo "MiB in use: ${mebibytes[*]}" >>"$log"
  if ((${#mebibytes[@]} < 2)); then
    skip "nvidia-smi showed no use of the card's memory"
    return
  fi
  megabytes=$(((mebibytes[-1] - mebibytes[0]) * 1048576 / 1000000))
  local text="$megabytes MB at the peak, CUDA's own included; the limit is $most_megabytes"
  if ((megabytes < most_megabytes)); then pass "$text"; else fail "$text"; fi
}

stage_repeat() {
  local run count=$((${epochs:-2} < 2 ? 1 : 2))
  for run in first second; do
    attempt "$reel" train "$data/snips/train" --device "$device" --threads 2 --epochs $count \
      -o "$work/$run.reel" || { fail "$cause"; return; }
  done
  if [[ $(sha256sum <"$work/first.reel") == "$(sha256sum <"$work/second.reel")" ]]; then
    pass "equal bytes from equal seeds"
  else
    fail "equal seeds gave different models"
  fi
}

stage_scores() {
  local seed on_card
  needs_card || return
  for seed in "${seeds[@]}"; do needs_model "cuda-$seed" || return; done
  evaluate cuda "${seeds[@]/#/cuda-}" || return
  on_card=$scores
  collect_cpu_trainings && evaluate cpu "${seeds[@]/#/cpu-}" || return
  local text="intents/slots $on_card on the card, $scores on the CPU"
  if within $most_apart "$on_card" "$scores"; then pass "$text"; else fail "$text"; fi
}

stage_swap() {
  local model on_card text='' outcome=pass
  needs_card && needs_model cuda-1 && needs_model cpu-1 || return
  for model in cuda-1 cpu-1; do
    evaluate cuda $model || return
    on_card=$scores
    evaluate cpu $model || return
    text+="${text:+; }$model scores $on_card on the card, $scores on the CPU"
    within $most_apart_swapped "$on_card" "$scores" || outcome=fail
  done
  $outcome "$text"
}
