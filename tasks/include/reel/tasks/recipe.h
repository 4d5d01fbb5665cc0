#pragma once

// From a user's options and examples to a trained model, as every front end does it. Warnings go to
// `reading.warn`, and news to the listener. Messages name options as the command line does.

#include <reel/tasks/data/read.h>
#include <reel/tasks/encoder/encoder.h>
#include <reel/tasks/nlu/model.h>
#include <reel/tasks/qa/qa_model.h>
#include <reel/tasks/retriever/retriever.h>
#include <reel/tasks/train/identity.h>

#include <variant>

namespace reel {

/// The options that say what intent and slot model to train.
struct Recipe {
  // Those that are given override the preset.
  std::optional<std::string> preset, cell, optimizer;
  std::optional<int> epochs, batch, hidden, layers, bptt;
  std::optional<double> learning_rate, dropout, recurrent_dropout, fallback, threshold;
  std::optional<std::uint64_t> seed;
  std::string encoder, method = "mlp";
  bool fine_tune = false;
  std::map<std::string, ValueType> value_types;
  std::optional<std::string> date_order;

  /// Throws for an option that is out of range, or that the method would pass over, which is more
  /// likely a mistake than meant. `dev_is_for_training` if there is dev data with no other use.
  void check(bool dev_is_for_training = false) const;
};

std::vector<std::string> method_names();
std::vector<std::string> date_order_names();

struct Lessons {
  Dataset data;
  std::vector<Example> dev;
};

/// --split is for the main data. Other data gives its own `split`, if it has several.
ReadOptions reading_beside(ReadOptions reading, std::string split);

/// Puts --slot-type and --date-order among the hints. Throws for a slot that the data lacks.
void apply_value_options(const Recipe& recipe, Dataset& data);

/// With --weak, aligns their frames, with the help of examples that are `known` already. Of the
/// listener it uses only `on_note`.
void align_if_asked(const ReadOptions& reading, std::vector<Example>& examples,
                    const ModelListener& listener, std::span<const Example> known = {});

/// Does both of those to lessons as they were read, and warns of a --slot-type that reads few of
/// its slot's spans.
void prepare_lessons(const Recipe& recipe, const ReadOptions& reading, Lessons& lessons,
                     const ModelListener& listener);

/// Adds a teacher's answers to the lines of the `unlabelled` files.
void add_taught(TextPredictor& teacher, std::span<const std::filesystem::path> unlabelled,
                const ReadOptions& reading, Dataset& data, const ModelListener& listener);

using TrainedModel = std::variant<Model, Retriever, QaModel>;

/// Trains models of whichever method a recipe names.
class Maker {
 public:
  /// Sizes the settings for `data`, and finds the encoder. The method qa looks for its questions
  /// beside `source`, the data's first path, which may be empty.
  Maker(Recipe recipe, const ReadOptions& reading, const Dataset& data,
        const std::filesystem::path& source, const DownloadListener& on_download = {});

  const Settings& settings() const { return settings_; }

  /// Of what `make` would do with these.
  RunIdentity identity(const Dataset& data, std::span<const Example> dev) const;

  TrainedModel make(const Device& device, Dataset data, const std::vector<Example>& dev,
                    const ModelListener& listener) const;

 private:
  Recipe recipe_;
  Settings settings_;
  Descriptions questions_;
};

std::unique_ptr<TextPredictor> predictor_of(const TrainedModel& model);

}  // namespace reel
