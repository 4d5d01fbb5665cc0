#pragma once

#include <reel/layers/embedding.h>
#include <reel/layers/recurrent.h>
#include <reel/tasks/nlu/settings.h>

#include <optional>

#include "intent/intent_head.h"
#include "nlu/batch.h"
#include "nlu/lexicon.h"
#include "slots/slot_head.h"

namespace reel {

/// Gives a text's vector, of length 1, the size at which the usual learning rate suits it.
inline constexpr double kTextScale = 4;

/// Word vectors, an encoder over them, and a head for each thing that there is to learn.
class Network {
 public:
  Network(Context& context, const Architecture& architecture, const Lexicon& lexicon,
          const Regularisation& regularisation = {});

  /// Each is undefined without its head.
  struct Outputs {
    Var intents;    ///< [batch, intents]
    Sequence tags;  ///< [rows, tags]
  };

  Outputs operator()(Tape& tape, const Batch& batch) const;
  /// The last part of that, from what the encoder makes of the words.
  Outputs heads(const Sequence& words) const;
  Var loss(const Outputs& outputs, const Batch& batch) const;

  const Embedding& embedding() const { return *embedding_; }
  const std::optional<Recurrent>& encoder() const { return recurrent_; }
  const std::optional<IntentHead>& intent_head() const { return intent_head_; }
  const std::optional<SlotHead>& slot_head() const { return slot_head_; }
  Parameters parameters() const;

 private:
  /// What the heads read of each word.
  Sequence read_words(Tape& tape, const Batch& batch) const;

  bool has_pretrained_;
  std::optional<Embedding>
      embedding_;                     // which intents alone, from a pretrained encoder, do without
  std::optional<Linear> projection_;  // of that encoder's word vectors
  Dropout dropout_;
  bool drop_outputs_;
  std::optional<Recurrent> recurrent_;
  std::optional<IntentHead> intent_head_;
  std::optional<SlotHead> slot_head_;
  double slot_weight_;
};

}  // namespace reel
