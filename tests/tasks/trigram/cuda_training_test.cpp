// The trainers of the language models and of the judge, through the CUDA backend. The emulator gets
// narrow networks.

#include "lm/sentence_task.h"
#include "lm/stream_task.h"
#include "lm/word_classes.h"
#include "support/cards.h"
#include "tasks/train/first_losses.h"
#include "tasks/trigram/stories.h"
#include "trigram/judge_task.h"

namespace reel {
namespace {

class CudaLanguage : public CudaTest {
 protected:
  CudaLanguage() {
    for (const Document& document : text.documents) {
      for (const WordIds& sentence : document) {
        sentences.emplace_back(sentence.begin(),
                               is_emulated() ? sentence.begin() + 4 : sentence.end());
      }
    }
  }

  /// `losses_in(context)` trains there.
  static void expect_the_cpus_losses(const auto& losses_in) {
    Context on_cpu(Device::cpu(), {.spare_rows = true});
    Context on_card(card(), {.spare_rows = true});
    const std::vector<double> wanted = losses_in(on_cpu);
    EXPECT_LT(wanted.back(), wanted.front());
    EXPECT_THAT(losses_in(on_card), testing::Pointwise(testing::DoubleNear(1e-3), wanted));
  }

  LanguageModel language_model(Context& context, bool both_ways) const {
    return {context,
            find_word_classes(sentences, text.words.size()),
            {.embedding = hidden / 2, .hidden = hidden, .both_ways = both_ways, .dropout = 0.1}};
  }

  Text text{stories::corpus(40, 10)};
  std::vector<WordIds> sentences;
  int hidden = is_emulated() ? 8 : 256;
  TrainOptions options{.epochs = kLosses,
                       .batch = is_emulated() ? 4 : 96,
                       .optimizer = {.learning_rate = 0.003, .weight_decay = 0.03, .clip_norm = 1}};
};
ON_BOTH_CARDS(CudaLanguage);

TEST_P(CudaLanguage, TheFirstFiftyLossesOnSentencesAreTheCpus) {
  expect_the_cpus_losses([&](Context& context) {
    const LanguageModel model = language_model(context, true);
    SentenceTask task(context, model, sentences, {});
    return first_losses(context, task, options);
  });
}

TEST_P(CudaLanguage, TheFirstFiftyLossesOnRunningTextAreTheCpus) {
  WordIds ids;
  for (const WordIds& sentence : sentences) ids.append_range(sentence);
  options.batch = 4;
  expect_the_cpus_losses([&](Context& context) {
    const LanguageModel model = language_model(context, false);
    StreamTask task(context, model, {.count = options.batch, .piece = is_emulated() ? 4 : 32}, ids,
                    {});
    return first_losses(context, task, options);
  });
}

TEST_P(CudaLanguage, TheJudgesFirstFiftyLossesAreTheCpus) {
  const auto add_reversed = [&](Hearing& epoch, DataRandom& /*random*/) {
    for (const WordIds& real : sentences) epoch.sentences.emplace_back(real.rbegin(), real.rend());
  };
  expect_the_cpus_losses([&](Context& context) {
    const Judge judge(context, {text.words.size(), hidden / 2, hidden / 2, 0.2});
    JudgeTask task(context, judge, {sentences}, add_reversed, {});
    return first_losses(context, task, options);
  });
}

}  // namespace
}  // namespace reel
