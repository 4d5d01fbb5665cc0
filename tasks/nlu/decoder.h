#pragma once

#include <reel/tasks/prediction.h>

#include <span>
#include <vector>

#include "nlu/network.h"

namespace reel {

/// What the network alone makes of a text.
struct Reading {
  std::vector<float> intents;     ///< a score for each
  std::vector<Entity> entities;   ///< each as confident as the least likely of its tags
  std::span<const float> vector;  ///< the text's, from a pretrained encoder
};

/// Brings a batch's outputs to the host, and takes each sentence's reading from them.
class Decoder {
 public:
  /// Keeps references to the lexicon and the packing, which is the batch's own on the host.
  Decoder(const Lexicon& lexicon, const Network& network, const Network::Outputs& outputs,
          const kernels::Packing& packing);

  /// For the batch's sentence number `seq`, which has these tokens.
  Reading reading(Index seq, std::span<const Token> tokens) const;

 private:
  bool keeps_the_rules() const;
  std::vector<Entity> entities(Index seq, std::span<const Token> tokens) const;

  const Lexicon& lexicon_;
  const kernels::Packing& packing_;
  std::vector<float> intents_;  // [batch, intents] scores
  std::vector<int> path_;       // [rows] the best tags
  std::vector<float> tags_;     // [rows, tags] probabilities
};

}  // namespace reel
