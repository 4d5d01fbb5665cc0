#pragma once

#include <gmock/gmock.h>
#include <reel/tasks/lm/text_model.h>
#include <reel/tasks/qa/qa_model.h>
#include <reel/tasks/trigram/model.h>

#include "tasks/encoder/tiny_encoder.h"
#include "tasks/nlu/sample.h"
#include "tasks/trigram/stories.h"

namespace reel {

/// A brief run of each function that trains a model, with dropout on.
class EveryTrainer : public testing::TestWithParam<std::string> {
 public:
  static auto names() {
    return testing::Values("slots", "mixed", "fine_tune", "questions", "words", "trigram",
                           "direct");
  }
  static std::string name_of(const testing::TestParamInfo<std::string>& info) { return info.param; }

 protected:
  EveryTrainer() {
    std::erase_if(examples_, [i = 0](const Example&) mutable { return i++ % 9 != 0; });
    if (kind_ == "trigram" || kind_ == "direct") folder_.write(Text(text_).dataset({.size = 40}));
    for (std::size_t i = 0; kind_ == "mixed" && i < examples_.size(); i += 3) {
      Example& example = examples_[i];
      if (i % 2 == 0) {
        example.intents.clear();
      } else {
        example = {example.text, example.intents};
      }
    }
  }

  /// Gives the model's file.
  std::string train_with(const ModelListener& listener, int batch = 6) const {
    const TempDir own;
    const auto bytes_of = [&](const auto& model) {
      model.save(own / "model");
      return contents(own / "model");
    };
    const Device device = Device::cpu({.threads = 1});
    if (kind_ == "questions") {
      const Dataset few{{examples_.begin(), examples_.begin() + 6}};
      return bytes_of(
          QaModel(device, few, {.encoder = encoder_, .epochs = 2, .batch = batch}, listener));
    }
    if (kind_ == "words") {
      return bytes_of(train_text_model(
          device, text_.substr(0, 3000), text_.substr(3000, 500),
          {.unit = Unit::word, .epochs = 3, .hidden = 8, .batch = batch, .bptt = 5}, listener));
    }
    if (kind_ == "trigram" || kind_ == "direct") {
      const auto method = kind_ == "direct" ? TrigramMethod::direct : TrigramMethod::lm;
      return bytes_of(train_trigram_model(
          device, folder_, {.method = method, .epochs = 2, .batch = batch, .hidden = 8}, listener));
    }
    Settings settings = small(3);
    settings.architecture.embedding = settings.architecture.hidden = 8;
    settings.architecture.linear = false;
    settings.training.batch = batch;
    settings.fine_tune = kind_ == "fine_tune";
    if (settings.fine_tune) settings.encoder = encoder_;
    const std::vector<Example> dev(examples_.begin(), examples_.begin() + 9);
    return bytes_of(train_model(device, examples_, dev, settings, listener));
  }

  TempDir dir;

 private:
  std::string kind_ = GetParam();
  std::vector<Example> examples_ = sample("train");
  std::string text_ = stories::corpus(30, 10);
  std::filesystem::path encoder_ = write_tiny_encoder(dir / "encoder");
  TrigramFolder folder_{dir / "trigram"};
};

}  // namespace reel
