#pragma once

#include <reel/tasks/text_trace.h>
#include <reel/tasks/train/trainer.h>

#include <filesystem>
#include <memory>

namespace reel {

class ModelFile;
struct TextModelParts;

/// What a model reads and writes, a token at a time. A line end is a token of both.
enum class Unit {
  character,  ///< a code point, in NFC
  word,       ///< a word, number or mark, with the space before it
};

/// How well a model foresees a text.
struct TextScores {
  Index tokens = 0;
  double unknown_rate = 0;  ///< the share of the tokens that the model lacks
  double loss = 0;          ///< in nats a token; the unknown ones all count as one kind
  double perplexity = 0;    ///< exp(loss)
  /// Of a model of characters. An unknown one also pays for being named among all of Unicode's.
  std::optional<double> bits_per_char;
};

/// The figures that are present, under the names of their fields.
std::vector<Figure> figures_of(const TextScores& scores);

struct SampleOptions {
  std::string prompt;
  /// Divides the log probabilities: below 1 is safer, above is wilder, and 0 takes the likeliest.
  double temperature = 0.8;
  std::optional<Index> length;  ///< in tokens; otherwise 500 characters or 120 words
  std::uint64_t seed = 1;
  std::function<void(std::string_view)> on_text;  ///< hears each piece as it is written
  std::function<void(const std::string&)> warn;   ///< hears of the prompt's unknown tokens
};

/// A language model of running text. It never changes, so copies and threads may share it.
class TextModel {
 public:
  explicit TextModel(std::shared_ptr<const TextModelParts> parts) : parts_(std::move(parts)) {}
  explicit TextModel(const ModelFile& file);

  static TextModel load(const std::filesystem::path& path, const Device& device = Device::cpu());
  /// An existing file is replaced only once the new one is whole.
  void save(const std::filesystem::path& path) const;

  Unit unit() const;
  TextScores score(std::string_view text) const;
  /// The prompt, and what the model writes after it.
  std::string sample(const SampleOptions& options = {}) const;
  /// The gradients are those of the loss on the last token, so they show how far back it looks.
  TextTrace trace(std::string_view text) const;

  const TextModelParts& parts() const { return *parts_; }

 private:
  std::shared_ptr<const TextModelParts> parts_;
};

/// What is not given follows the unit and the length of the text.
struct TextModelSettings {
  Unit unit = Unit::character;
  Cell cell = Cell::lstm;
  int layers = 1;
  std::optional<int> epochs, hidden;
  std::optional<int> batch;  ///< how many places in the text are read side by side
  std::optional<int> bptt;   ///< how many tokens of each a step reads, and its gradients cross
  std::optional<double> learning_rate, dropout, recurrent_dropout;
  std::uint64_t seed = 1;
};

/// `dev`, which may be empty, chooses the epoch to keep.
TextModel train_text_model(const Device& device, std::string_view text, std::string_view dev = {},
                           const TextModelSettings& settings = {},
                           const ModelListener& listener = {});

}  // namespace reel
