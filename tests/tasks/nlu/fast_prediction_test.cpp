#include <gmock/gmock.h>
#include <reel/tasks/quantize.h>
#include <reel/tensor/math.h>

#include "int8_weights.h"
#include "nlu/model_parts.h"
#include "nlu/word_products.h"
#include "support/cards.h"
#include "support/checks.h"
#include "support/temp_dir.h"
#include "tasks/nlu/sample.h"

namespace reel {
namespace {

/// Sets the look-up beside the whole network, which multiplies afresh.
class KeptWords : public testing::Test {
 protected:
  void expect_right(WordProducts& products, std::initializer_list<std::string_view> texts) {
    Sentences sentences;
    for (const std::string_view text : texts) parts.lexicon.encode(text, sentences, bags);
    const std::vector<int> chosen = batches_in_order(sentences).front();
    Tape tape(context, Mode::predict);
    const Batch batch = batcher.upload(context, sentences, chosen);
    const InputProducts xu = products.find(tape, batch.words.layout, sentences, batcher.words());
    EXPECT_EQ(
        network.heads(network.encoder()->predict(tape, xu).output).tags.data.value().to_vector(),
        network(tape, batch).tags.data.value().to_vector());
  }

  Model model = train_model(Device::cpu(), sample("train"), {}, small(1));
  const ModelParts& parts = model.parts();
  const Network& network = parts.network;
  Context context{parts.context.device()};
  Batcher batcher;
  BagCache bags;
};

TEST_F(KeptWords, GiveTheSameScoresBeforeAndAfterTheTableIsFull) {
  constexpr Index kRowBytes = Index{2} * 4 * 32 * 4;
  WordProducts products(context, network.embedding(), *network.encoder(), 5 * kRowBytes);
  expect_right(products, {"play playings play", "", "the Play"});
  EXPECT_EQ(products.words_kept(), 3);  // an unknown word is not, and capitals make another
  expect_right(products, {"weathering the weather in my list", "play the alarm"});
  EXPECT_EQ(products.words_kept(), 5);
  expect_right(products, {"list playings weather alarm play"});
  expect_right(products, {""});

  std::string long_text;
  for (int i = 0; i < 600; ++i) long_text += "play alarm ";
  expect_right(products, {long_text});
  expect_right(products, {"the weather"});
}

TEST_F(KeptWords, HaveTheSameFeaturesFromTheCache) {
  std::vector<int> direct;
  std::vector<int> cached;
  for (const std::string_view word : {"Play", "zzz", "play", "Play", "weather", "play"}) {
    const Bag want = parts.lexicon.features.encode(word, direct);
    const Bag got = bags.encode(parts.lexicon.features, word, cached);
    EXPECT_EQ(std::tie(got.begin, got.spelling, got.shape, got.capitals, got.end),
              std::tie(want.begin, want.spelling, want.shape, want.capitals, want.end));
  }
  EXPECT_EQ(cached, direct);
}

TEST(Int8Weights, HaveAScaleForEachColumnOrEachRow) {
  Context context(Device::cpu({.threads = 1}));
  const Tensor matrix = tensor_of(context, {2, 3}, {127, -2.54, 0, 63.4, 1, 0});
  const Int8Weights columns = to_int8(matrix, false);
  EXPECT_THAT(columns.levels.values, testing::ElementsAre(127, -127, 0, 63, 50, 0));
  EXPECT_TRUE(holds(from_int8(columns.levels, columns.scales), {2, 3}, {127, -2.54, 0, 63, 1, 0}));
  const Int8Weights rows = to_int8(matrix, true);
  EXPECT_THAT(rows.levels.values, testing::ElementsAre(127, -3, 0, 127, 2, 0));
  EXPECT_TRUE(holds(rows.scales, {2, 1}, {1, 63.4 / 127}));
  EXPECT_REFUSED(from_int8(rows.levels, matrix), "cannot have the scales");
}

TEST(Int8Model, IsSmallerAndScoresAlikeOnEveryDevice) {
  const TempDir dir;
  const Model model = train_model(Device::cpu(), sample("train"), {}, small(20, "plain"));
  model.save(dir / "fp32");
  quantize_model(dir / "fp32", dir / "int8");
  EXPECT_LT(file_size(dir / "int8"), file_size(dir / "fp32") / 2);

  const std::vector<Example> test = sample("test");
  const Scores exact = Predictor(model).evaluate(test);
  for (const Device& device : {Device::cpu(), Device::reference(), any_card()}) {
    const Scores rounded = load_predictor(dir / "int8", device)->evaluate(test);
    EXPECT_NEAR(*rounded.intent_accuracy, *exact.intent_accuracy, 0.015) << device.name();
    EXPECT_NEAR(*rounded.slot_f1, *exact.slot_f1, 0.015) << device.name();
  }

  // Rounding again changes no level.
  Model::load(dir / "int8").save(dir / "again");
  Context context(Device::cpu());
  const TensorFile once = load_safetensors(context, dir / "int8");
  const TensorFile twice = load_safetensors(context, dir / "again");
  ASSERT_TRUE(once.bytes.contains("encoder.0.forward.w"));
  for (const auto& [name, bytes] : once.bytes) EXPECT_EQ(twice.bytes.at(name).values, bytes.values);
}

/// Checks each reading against Viterbi's algorithm, and returns how often that differs from the
/// best score of each word.
int check_paths(const Settings& settings) {
  const Model model = train_model(Device::cpu(), sample("train"), {}, settings);
  const ModelParts& parts = model.parts();
  Context context(parts.context.device());
  Batcher batcher;
  BagCache bags;
  int mended = 0;
  for (const Example& example : sample("test")) {
    Sentences sentences;
    const std::vector<Token> tokens = parts.lexicon.encode(example.text, sentences, bags);
    Tape tape(context, Mode::predict);
    const Network::Outputs outputs =
        parts.network(tape, batcher.upload(context, sentences, std::array{0}));
    const auto path = parts.network.slot_head()->crf().decode(outputs.tags).data.to_vector<int>();
    mended += static_cast<int>(path != max(outputs.tags.data.value(), -1).index.to_vector<int>());
    const Reading reading =
        Decoder(parts.lexicon, parts.network, outputs, batcher.packing()).reading(0, tokens);
    const std::vector<TokenSpan> spans = parts.lexicon.tags.decode(path);
    EXPECT_EQ(reading.entities.size(), spans.size()) << example.text;
    for (std::size_t i = 0; i < std::min(spans.size(), reading.entities.size()); ++i) {
      EXPECT_EQ(reading.entities[i].span, (Span{tokens[spans[i].first].start,
                                                tokens[spans[i].last - 1].end, spans[i].label}));
    }
  }
  return mended;
}

// With little training, the best tag of each word is often not on the best path.
TEST(Decoder, FindsTheBestPathWithOrWithoutACrf) {
  for (const char* preset : {"plain", "default"}) {
    Settings settings = small(3, preset);
    check_paths(settings);
    settings.training.optimizer.learning_rate = 1e-9;
    EXPECT_GT(check_paths(settings), 0) << preset;
  }
}

}  // namespace
}  // namespace reel
