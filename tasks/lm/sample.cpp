#include <fmt/format.h>

#include <cmath>
#include <set>

#include "data/lines.h"
#include "lm/text_model_parts.h"

namespace reel {
namespace {

/// It never draws the two marks that stand for no text.
int draw(std::vector<float> log_probs, double temperature, DataRandom& random) {
  log_probs[kUnknownWord] = log_probs[kSentenceStart] = -HUGE_VALF;
  const auto best = std::ranges::max_element(log_probs);
  if (temperature == 0) return static_cast<int>(best - log_probs.begin());
  std::vector<double> weights(log_probs.size());
  std::ranges::transform(log_probs, weights.begin(), [&](float log_prob) {
    return std::exp((log_prob - *best) / temperature);
  });
  return std::discrete_distribution(weights.begin(), weights.end())(random);
}

void warn_of_unknown(const Alphabet& alphabet, const SampleOptions& options) {
  std::set<std::string> unknown;
  for_each_token(options.prompt, alphabet.unit, [&](std::string_view token) {
    if (alphabet.id_of(token) == kUnknownWord)
      unknown.emplace(token.substr(token.starts_with(' ') && token.size() > 1));
  });
  if (unknown.empty() || !options.warn) return;
  options.warn("the model does not know " + excerpt(fmt::format("{}", fmt::join(unknown, " "))));
}

}  // namespace

std::string TextModel::sample(const SampleOptions& options) const {
  constexpr std::size_t kPiece = 256;
  if (!std::isfinite(options.temperature) || options.temperature < 0) {
    throw Error("the temperature must be 0 or more, not {}", options.temperature);
  }
  const Alphabet& alphabet = parts_->alphabet;
  const LanguageModel& network = parts_->network;
  warn_of_unknown(alphabet, options);

  std::string text;
  const auto write = [&](std::string_view piece) {
    text += piece;
    if (options.on_text) options.on_text(piece);
  };
  Context context(parts_->context.device());
  CarriedState carried(context, network.recurrent(), 1);
  const auto read = [&](std::span<const int> ids) {
    Tape tape(context, Mode::predict);
    const RecurrentResult result =
        network.read(tape, network.upload(context, ids), carried.on(tape));
    carried.keep(result.state);
    return network.next_log_probs(result.output);
  };

  const WordIds prompt = alphabet.encode(options.prompt);
  std::vector<float> next;
  for (std::size_t at = 0; at < prompt.size(); at += kPiece) {
    next = read(std::span(prompt).subspan(at, std::min(kPiece, prompt.size() - at)));
  }
  write(options.prompt);
  if (unit() == Unit::word && text.ends_with(' ')) {
    // The prompt's last space belongs to the next word, so that must be one which has a space.
    for (int id = kSentenceEnd + 1; id < std::ssize(next); ++id) {
      if (!alphabet.text_of(id).starts_with(' ')) next[id] = -HUGE_VALF;
    }
  }
  DataRandom random(options.seed);
  for (Index left = options.length.value_or(unit() == Unit::word ? 120 : 500); left > 0; --left) {
    const int id = draw(next, options.temperature, random);
    const std::string_view token = alphabet.text_of(id);
    const bool is_spaced = text.empty() || text.ends_with('\n') || text.ends_with(' ');
    write(token.substr(unit() == Unit::word && is_spaced && token.starts_with(' ') ? 1 : 0));
    next = read(std::array{id});
  }
  return text;
}

}  // namespace reel
