#pragma once

#include <reel/layers/recurrent.h>
#include <reel/tasks/text/tokenizer.h>
#include <reel/tasks/train/trainer.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace reel {

/// What a word is looked up as.
enum class Spelling {
  exact,
  folded,    ///< without its capitals
  subwords,  ///< that, and also its character n-grams, its shape and its capitals
};

/// What a model is made of. It is stored with the model.
struct Architecture {
  Splitting splitting = Splitting::words;
  Spelling spelling = Spelling::subwords;
  bool known_values = true;  ///< a word is marked where it is part of a value that training saw
  /// What reads the words. Without a cell, one MLP sees the pooled words for the intent, and
  /// another a window for each slot tag.
  std::optional<Cell> cell = Cell::lstm;
  /// Both ways, with the intent from the words' pooled states; or forward, with it from the last.
  bool bidirectional = true;
  bool linear = true;  ///< a linear model of the words and their parts also votes on the intent
  bool multi_label = false;  ///< a sigmoid for each intent, even if no example has several
  int embedding = 128;
  int hidden = 128;
  int layers = 1;
  bool sigmoid = false;  ///< just two intents share one output
  bool crf = true;       ///< learn which tags follow which, or else a softmax for each tag
  int pretrained = 0;    ///< the width of its pretrained encoder's vectors; training sets it

  /// Throws if a size is outside its limits.
  void check() const;
};

/// What training does to the network, to keep it from learning the examples by heart.
struct Regularisation {
  /// Of the initial word vectors. Large ones keep a rare word from being shaped by its few
  /// examples.
  double embedding_deviation = 0.5;
  double dropout = 0.35;     ///< on a recurrent layer's input, and in one more place:
  bool drop_outputs = true;  ///< on its output, or else on the embedding's
  double recurrent_dropout = 0.2;
  double label_smoothing = 0.05;  ///< of intents
  int bptt = 0;                   ///< see RecurrentOptions
  double slot_weight = 8;         ///< of the loss for each word, beside that for each intent
};

/// How each epoch's examples are varied. All are probabilities.
struct Augmentation {
  double swap_value = 0.7;  ///< a slot's value is replaced by another of its type and intent
  /// A word is made to look unknown with probability hide_word + hide_rare_word / its count.
  double hide_word = 0.06;
  double hide_rare_word = 0.4;
  double hide_spelling = 0.3;  ///< a hidden word loses its n-grams too
  double hide_value = 0.05;    ///< a word or a slot's value loses its marks as a known value
  double lower_case = 0.3;     ///< a sentence loses its capitals
  /// A sentence gains a final ".", "?" or "!", if the data has next to none of its own.
  double final_mark = 0.1;
  /// A known value or an ordinary word also stands alone, as the reply to a question does.
  double stand_alone = 0.08;
};

/// All that decides how an intent and slot model is trained.
struct Settings {
  Architecture architecture;
  Regularisation regularisation;
  std::optional<Augmentation> augmentation;
  /// Exactly this many. Without it, their number follows from the data and the dev scores.
  std::optional<int> epochs;
  /// For data that is neither small nor large: with slots, and with intents alone.
  int slot_epochs = 30, intent_epochs = 14;
  /// The share of its right answers that a model with `linear` gives up, to fall back on text that
  /// is off its topics. With 0, only gibberish falls back.
  double fallback = 0.01;
  double threshold = 0.4;  ///< the confidence above which a text has one of several intents
  /// The folder of a pretrained encoder, if any. An MLP then reads its vector of the text for the
  /// intent, and the tagger also reads those of the words.
  std::filesystem::path encoder;
  bool fine_tune = false;  ///< first adapts that encoder to the intents, which takes far longer
  TrainOptions training;   ///< its `epochs` and `patience` are set from the above

  /// One of preset_names(). Given the examples, the default one is sized for them.
  static Settings preset(std::string_view name = "default", std::span<const Example> examples = {});

  /// Throws if one is outside its limits.
  void check() const;

  /// One of optimizer_names(). Also sets a learning rate that suits it and the batch size.
  void use_optimizer(std::string_view name);
};

std::vector<std::string> preset_names();
std::vector<std::string> optimizer_names();
/// "mlp", which stands for no cell, and then each cell's name.
std::vector<std::string> encoder_names();
std::optional<Cell> encoder_named(std::string_view name);

}  // namespace reel
