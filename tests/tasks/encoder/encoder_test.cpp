// Beside what Hugging Face's libraries computed: see record_encoders.py.

#include <gmock/gmock.h>
#include <reel/layers/optimizer.h>
#include <reel/tasks/encoder/encoder.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "qa/pointer.h"
#include "support/checks.h"
#include "support/devices.h"
#include "support/paths.h"
#include "support/temp_dir.h"
#include "tasks/encoder/tiny_encoder.h"
#include "train/batches.h"

namespace reel {
namespace {

using nlohmann::json;

json recorded(const std::string& name) {
  return json::parse(std::ifstream(source_path("tests/tasks/encoders.json"))).at(name);
}

/// Every `stride`-th number of each vector was recorded.
void expect_as_recorded(const Encoder& encoder, const json& wanted, Index stride = 1) {
  const std::vector<std::string> texts = recorded("texts");
  for (std::size_t i = 0; i < texts.size(); ++i)
    EXPECT_EQ(json(encoder.token_ids(texts[i])), wanted["ids"][i]) << texts[i];
  const std::vector<float> vectors =
      encoder.embed(std::vector<std::string_view>(texts.begin(), texts.end()));
  EXPECT_TRUE(
      near({std::from_range, vectors | std::views::stride(stride)}, wanted["vectors"], 1e-5));
}

std::optional<std::filesystem::path> if_downloaded(const std::string& name) {
  setenv("HF_HUB_OFFLINE", "1", 1);
  std::optional<std::filesystem::path> folder;
  const auto refused = refuses([&] { folder = find_encoder(name); }, "HF_HUB_OFFLINE");
  EXPECT_TRUE(folder || refused) << refused.message();
  return folder;
}

class Encoders : public testing::Test {
 protected:
  TempDir dir;
};

TEST_F(Encoders, TinyOnesGiveTheRecordedIdsAndVectorsOnEveryDevice) {
  for (const std::string family : {"bert", "distilbert"}) {
    const auto folder = write_tiny_encoder(dir / family, family);
    for (const Device& device : every_device()) {
      SCOPED_TRACE(family + " on " + device.name());
      expect_as_recorded(Encoder(folder, device), recorded(family));
    }
  }
}

TEST_F(Encoders, RealOnesGiveTheRecordedIdsAndVectors) {
  for (const std::string name : {"all-MiniLM-L6-v2", "all-MiniLM-L12-v2"}) {
    const auto folder = if_downloaded(name);
    if (!folder) GTEST_SKIP() << name << " has not been downloaded";
    expect_as_recorded(Encoder(*folder), recorded(name), 16);
  }
}

TEST_F(Encoders, WhatCannotBeRunIsRefusedByName) {
  const auto expect_refused = [&](const std::string& changes, const char* cause) {
    const TempDir own;
    EXPECT_REFUSED(Encoder(write_tiny_encoder(own.path(), "bert", changes)), cause);
  };
  expect_refused(R"({"config.json": {"model_type": "mpnet"}})", "its architecture is mpnet");
  expect_refused(R"({"config.json": {"hidden_act": "relu"}})", "its activation is \"relu\"");
  expect_refused(R"({"config.json": {"num_hidden_layers": 3}})", "no tensor encoder.layer.2");
  expect_refused(R"({"config.json": {"intermediate_size": 25}})", "intermediate.dense.weight");
  expect_refused(R"({"config.json": {"num_attention_heads": 5}})", "5 heads do not divide");
  expect_refused(R"({"config.json": {"hidden_size": "wide"}})", "configuration is not as expected");
  expect_refused(R"({"tokenizer.json": {"model": {"type": "Unigram"}}})", "\"Unigram\"");
  expect_refused(R"({"tokenizer.json": {"model": null}})", "tokenizer.json is not as expected");
  expect_refused(R"({"tokenizer.json": null})", "it has no tokenizer.json");
  expect_refused(R"({"modules.json": [{"type": "models.Dense"}]})", "models.Dense");
  expect_refused(R"({"modules.json": [{"type": "models.Pooling", "path": "1_Pooling"}],
                     "1_Pooling/config.json": {"pooling_mode_max_tokens": true}})",
                 "max_tokens");
}

TEST_F(Encoders, EveryWordOfALongTextHasTheVectorOfItsOwnWindow) {
  const auto encoder = EncoderParts::load(write_tiny_encoder(dir.path()), Device::cpu());
  const auto last_word = [&](std::string_view text) {
    const std::array words = {tokenize(text, Splitting::words)};
    const Tensor all = encoder->encode(encoder->context, {&text, 1}, words).words;
    EXPECT_EQ(all.size(0), std::ssize(words[0]));
    return all.select(0, all.size(0) - 1).to_vector();
  };
  std::string two_windows;
  for (int i = 0; i < 2 * (encoder->options.longest - 2); ++i) two_windows += "the ";
  EXPECT_TRUE(near(last_word(two_windows + "wake me playing"), last_word("wake me playing"), 1e-5));
  EXPECT_FALSE(near(last_word("the playing"), last_word("wake me playing"), 1e-5));
}

/// Over twenty steps on the recorded queries, without dropout.
Values qa_losses(const std::filesystem::path& folder, const Device& device, double rate) {
  const Pointer pointer(EncoderParts::load(folder, device));
  pointer.start_from(folder);
  EncoderParts& encoder = pointer.encoder();
  std::vector<std::vector<int>> ids;
  std::vector<int> answers;
  for (const json& query : recorded("queries")) {
    ids.push_back(
        pointer.query(query[0].get<std::string>(), encoder.pieces.cut(query[1].get<std::string>()))
            .ids);
    for (const int back : {query[2].get<int>(), query[3].get<int>()})
      answers.push_back(static_cast<int>(ids.back().size()) - back);
  }
  RowPacker rows;
  const auto batch = EncoderParts::upload(
      rows, rows.arrange(encoder.context, std::array{0, 1}, lengths_of(ids)), ids);
  const Tensor places = Tensor::from(encoder.context, {2, 2}, answers).transpose().contiguous();
  Adam adam(parameters(encoder, pointer), {.learning_rate = rate});
  Values losses;
  while (losses.size() < 20) {
    Tape tape(encoder.context, Mode::inspect);
    const Var loss = Pointer::loss(pointer.scores(tape, batch), places);
    tape.backward(loss);
    adam.step();
    losses.push_back(loss.value().item());
  }
  return losses;
}

TEST_F(Encoders, TheLossOfQuestionAnsweringFollowsPyTorchs) {
  const auto folder = write_tiny_encoder(dir.path(), "distilbert");
  for (const Device& device : {Device::reference(), Device::cpu(), any_card()}) {
    EXPECT_TRUE(near(qa_losses(folder, device, 0.002), recorded("distilbert")["losses"], 1e-4))
        << device.name();
  }
}

TEST_F(Encoders, SoDoesThatOfARealDistilBert) {
  const auto folder = if_downloaded("distilbert/distilbert-base-cased-distilled-squad");
  if (!folder) GTEST_SKIP() << "it has not been downloaded";
  EXPECT_TRUE(near(qa_losses(*folder, Device::cpu(), 3e-6), recorded("squad")["losses"], 1e-4));
}

TEST_F(Encoders, ThreadsThatTakeWholeBatchesGiveTheSameVectors) {
  const auto folder = write_tiny_encoder(dir.path());
  std::vector<std::string> texts(400, "play ");
  for (std::size_t i = 0; i < texts.size(); ++i) texts[i] += std::to_string(i * i * i);
  const std::vector<std::string_view> views(texts.begin(), texts.end());
  EXPECT_EQ(Encoder(folder, Device::cpu({.threads = 3})).embed(views),
            Encoder(folder, Device::cpu({.threads = 1})).embed(views));
}

}  // namespace

std::filesystem::path write_tiny_encoder(const std::filesystem::path& folder,
                                         const std::string& family, const std::string& changes) {
  json record = recorded(family);
  record["files"].merge_patch(json::parse(changes));
  for (const auto& [name, content] : record["files"].items()) {
    std::filesystem::create_directories((folder / name).parent_path());
    std::ofstream(folder / name) << content;
  }
  Context context(Device::cpu());
  TensorFile file;
  for (const auto& [name, sizes] : record["shapes"].items()) {
    const Shape shape(sizes.get<std::vector<Index>>());
    const Index k = std::ssize(file.tensors);
    Values values(shape.count(), name.ends_with("orm.weight") ? 1 : 0);
    for (Index i = 0; i < shape.count(); ++i) {
      values[i] +=
          (static_cast<double>((i * i * 7919 + i * 104729 + k * 613) % 2003) / 2003 - 0.5) / 2;
    }
    file.tensors[name] = Tensor::from(context, shape, values);
  }
  save_safetensors(folder / "model.safetensors", file);
  return folder;
}

}  // namespace reel
