#pragma once

#include <reel/tasks/prediction.h>
#include <reel/tasks/score/scores.h>

#include <span>
#include <vector>

#include "nlu/network.h"

namespace reel {

/// Brings a batch's outputs to the host, and reads each sentence's prediction from them.
class Decoder {
 public:
  /// Keeps references to the lexicon and the packing, which is the batch's own on the host.
  Decoder(const Lexicon& lexicon, const Network& network, const Network::Outputs& outputs,
          const kernels::Packing& packing);

  /// For the batch's sentence number `seq`, which has this text and these tokens.
  Prediction prediction(Index seq, std::string_view text, std::span<const Token> tokens) const;

 private:
  std::vector<Entity> entities(Index seq, std::span<const Token> tokens) const;

  const Lexicon& lexicon_;
  const kernels::Packing& packing_;
  std::vector<float> intents_;  // [batch, intents] probabilities
  std::vector<int> path_;       // [rows] the best tags
  std::vector<float> tags_;     // [rows, tags] probabilities
};

}  // namespace reel
