# shellcheck shell=bash
# Does the card learn to tell a trigram's sentences from real ones as well as the CPU does?

train_trigram=("$reel" trigram train "$work/trigram" --epochs "${epochs:-1}" --threads 2)

launch_cpu_trigrams() {
  local seed
  "$reel" trigram dataset "$corpus" -o "$work/trigram" >"$work/dataset.output" 2>&1 || return
  for seed in "${seeds[@]}"; do
    launch "trigram-$seed" "${train_trigram[@]}" --device cpu --seed "$seed" \
      -o "$work/trigram-cpu-$seed.reel"
  done
}

stage_trigram() {
  needs_card && needs_corpus || return
  [[ ${launched[trigram-1]:-} ]] || { fail "$(tail -n 1 "$work/dataset.output")"; return; }
  local seed on_card metrics=(intent_accuracy intent_accuracy) test=$work/trigram/test.tsv
  for seed in "${seeds[@]}"; do
    attempt "${train_trigram[@]}" --device cuda --seed "$seed" -o "$work/trigram-cuda-$seed.reel" ||
      { fail "seed $seed: $cause"; return; }
  done
  evaluate cuda "${seeds[@]/#/trigram-cuda-}" || return
  on_card=$scores
  for seed in "${seeds[@]}"; do
    collect "trigram-$seed" || { fail "seed $seed on the CPU: $cause"; return; }
  done
  evaluate cpu "${seeds[@]/#/trigram-cpu-}" || return
  local text="accuracy ${on_card%/*} on the card, ${scores%/*} on the CPU"
  if within "$most_apart" "$on_card" "$scores"; then pass "$text"; else fail "$text"; fi
}
