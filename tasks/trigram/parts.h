#pragma once

#include <reel/tasks/score/calibration.h>
#include <reel/tasks/trigram/model.h>

#include "trigram/judge.h"

namespace reel {

/// What a TrigramModel is.
struct TrigramParts {
  TrigramParts(const Device& device, const ContextOptions& use) : context(device, use) {}

  Hearing hear(Context& through, std::vector<WordIds> sentences) const {
    Hearing hearing{std::move(sentences)};
    if (witnesses) hearing.testimony = witnesses->hear(through, hearing.sentences);
    return hearing;
  }

  /// What each word and the end add to the log odds that the sentence is real.
  std::vector<std::vector<float>> log_odds(Context& through, const Hearing& hearing) const {
    std::vector<std::vector<float>> all = judge->evidence(through, hearing);
    for (std::vector<float>& sentence : all) {
      for (float& evidence : sentence) evidence *= static_cast<float>(calibration.scale);
      sentence.back() += static_cast<float>(calibration.shift);
    }
    return all;
  }

  Parameters parameters() const {
    Parameters all;
    append(all, "judge", judge->parameters());
    if (witnesses) append(all, "lm", witnesses->lstm.parameters());
    return all;
  }

  Context context;            ///< made the weights, and trains them; each predictor has its own
  std::uint32_t dataset = 0;  ///< the fingerprint of the trigram that it learned to see through
  Vocabulary words = new_word_list();
  std::optional<Witnesses> witnesses;  ///< the direct method has none
  std::optional<Judge> judge;
  Calibration calibration;
};

}  // namespace reel
