// The decisions around training: the order of the models, and how each learns.

#include <algorithm>

#include "lm/sentence_task.h"
#include "lm/word_classes.h"
#include "trigram/judge_task.h"
#include "trigram/parts.h"
#include "trigram/real_text.h"

namespace reel {
namespace {

/// `usual`, or more for data so small that those would make too few updates.
int enough_epochs(Index usual, Index examples, int batch) {
  constexpr Index kLeastUpdates = 4000, kMostEpochs = 40;
  return static_cast<int>(std::clamp(kLeastUpdates * batch / examples, usual, kMostEpochs));
}

TrainOptions recipe(int epochs, int batch, double learning_rate, std::uint64_t seed) {
  return {.epochs = epochs,
          .batch = batch,
          .bucket = 1,
          .optimizer = {.learning_rate = learning_rate,
                        .variance_decay = 0.99,
                        .weight_decay = 0.03,
                        .clip_norm = 1},
          .schedule = {.decay = Schedule::Decay::linear, .warm_until = 0.03, .decay_from = 0.2},
          .seed = seed};
}

class Training {
 public:
  Training(const Device& device, const TrigramSettings& settings, const ModelListener& listener)
      : parts_(std::make_shared<TrigramParts>(
            device, ContextOptions{.seed = settings.seed, .spare_rows = true})),
        context_(parts_->context),
        settings_(settings),
        listener_(listener) {}

  TrigramModel run(const TrigramFolder& folder) {
    NgramModel trigram = folder.trigram(parts_->words);
    train_ = folder.split("train", parts_->words);
    dev_ = folder.split("dev", parts_->words);
    const auto is_foreign = [&](const WordIds& fake) { return !could_be_fake(fake, trigram); };
    if (2 * std::ranges::count_if(train_.fake, is_foreign) > std::ssize(train_.fake)) {
      throw Error(
          "most fakes in train.tsv cannot be from lm.arpa: they must have {} to {} words, and it "
          "must list those in lower case",
          kShortestSentence, kLongestSentence);
    }
    parts_->dataset = fingerprint_of(trigram);
    listener_.note("training on " + context_.device().name());
    if (settings_.method == TrigramMethod::direct) {
      train_direct(trigram);
    } else {
      DataRandom random(settings_.seed);
      RealText text = share_out(folder.real_text(parts_->words), train_, dev_, trigram, random);
      parts_->witnesses = call_witnesses(std::move(trigram), std::move(text.for_witnesses));
      train_judge(std::move(text.for_judge), text.all, random);
    }
    freeze(parts_->parameters());
    return TrigramModel(parts_);
  }

 private:
  /// For all the processes together.
  int batch_or(Index usual) const {
    return listener_.processes() * settings_.batch.value_or(usual);
  }

  Witnesses call_witnesses(NgramModel trigram, std::vector<WordIds> text) {
    LanguageModel lstm = train_language_model(text);
    NgramModel forward = estimate_kneser_ney(text, settings_.order);
    for (WordIds& sentence : text) std::ranges::reverse(sentence);
    return {std::move(trigram), std::move(forward), estimate_kneser_ney(text, 3), std::move(lstm)};
  }

  /// Less text gets more epochs, with more dropout.
  LanguageModel train_language_model(std::span<const WordIds> text) {
    constexpr Index kWordsToRead = 13'000'000;
    const Index words = words_in(text);
    const int batch = batch_or(std::clamp<Index>(std::ssize(text) / 2000, 8, 96));
    const Index usual = std::clamp<Index>(kWordsToRead / words, 1, 8);
    const int epochs = settings_.epochs.value_or(enough_epochs(usual, std::ssize(text), batch));
    listener_.note(
        fmt::format("the language model learns from {} sentences, {} words", text.size(), words));
    const int hidden = settings_.hidden.value_or(256);
    const int vocabulary = parts_->words.size();
    LanguageModel model(
        context_, find_word_classes(text, vocabulary),
        {.embedding = (hidden + 1) / 2,
         .hidden = hidden,
         .both_ways = true,
         .dropout = settings_.dropout.value_or(std::min(0.25, 0.03 * (epochs - 1)))});
    model.start_from(count_words(text, vocabulary));
    SentenceTask task(context_, model, text, dev_.real);
    train(context_, task,
          recipe(epochs, batch,
                 settings_.learning_rate.value_or(0.001 * std::sqrt(std::min(batch, 100))),
                 settings_.seed),
          listener_);
    return model;
  }

  /// Its epochs take turns with a few sets of fakes, since the witnesses take long to hear one.
  void train_judge(std::vector<WordIds> real, const SentenceSet& all_real, DataRandom& random) {
    constexpr int kSetsOfFakes = 4;
    listener_.note(
        fmt::format("the judge learns from {} real sentences of other documents", real.size()));
    const NgramSampler sampler(parts_->witnesses->trigram);
    std::array<Hearing, kSetsOfFakes> sets;
    for (Hearing& set : sets) {
      std::vector<WordIds> fakes = draw_fakes(
          sampler, real, random, [&](const WordIds& fake) { return !all_real.contains(fake); });
      std::erase(fakes, WordIds());
      set = parts_->hear(context_, std::move(fakes));
    }
    const auto add_fakes = [&, turn = 0](Hearing& epoch, DataRandom& /*random*/) mutable {
      const Hearing& fakes = sets[turn++ % kSetsOfFakes];
      epoch.sentences.append_range(fakes.sentences);
      epoch.testimony.append_range(fakes.testimony);
    };
    const auto batch = static_cast<int>(std::clamp<std::size_t>(real.size() / 100, 4, 32));
    fit({.hidden = 32}, std::move(real), add_fakes, recipe(8, batch, 0.003, settings_.seed));
  }

  void train_direct(const NgramModel& trigram) {
    const NgramSampler sampler(trigram);
    const auto add_fakes = [&](Hearing& epoch, DataRandom& random) {
      for (WordIds& fake : draw_fakes(sampler, epoch.sentences, random)) {
        if (!fake.empty()) epoch.sentences.push_back(std::move(fake));
      }
    };
    const int batch = batch_or(std::clamp<Index>(std::ssize(train_.real) / 500, 8, 64));
    const int epochs =
        settings_.epochs.value_or(enough_epochs(6, 2 * std::ssize(train_.real), batch));
    const int width = settings_.hidden.value_or(128);
    fit({.words = parts_->words.size(),
         .embedding = width,
         .hidden = width,
         .dropout = settings_.dropout.value_or(0.2)},
        std::move(train_.real), add_fakes,
        recipe(epochs, batch, settings_.learning_rate.value_or(0.003), settings_.seed));
  }

  void fit(const JudgeOptions& judge, std::vector<WordIds> real,
           const JudgeTask::AddFakes& add_fakes, const TrainOptions& options) {
    std::vector<WordIds> dev = dev_.real;
    dev.append_range(dev_.fake);
    JudgeTask task(context_, parts_->judge.emplace(context_, judge),
                   parts_->hear(context_, std::move(real)), add_fakes,
                   {parts_->hear(context_, std::move(dev)), dev_.real.size()});
    const EpochReport kept = train(context_, task, options, listener_);
    std::vector<Forecast> margins = task.dev_margins();
    parts_->calibration = Calibration::fit(margins);
    for (Forecast& margin : margins) margin.value = parts_->calibration.log_odds(margin.value);
    listener_.note(fmt::format("keeping epoch {}, calibrated on dev, where {:.2f}% are right",
                               kept.epoch, 100 * accuracy_of_margins(margins)));
  }

  std::shared_ptr<TrigramParts> parts_;
  Context& context_;
  const TrigramSettings& settings_;
  const ModelListener& listener_;
  RealAndFake train_, dev_;
};

}  // namespace

TrigramModel train_trigram_model(const Device& device, const TrigramFolder& folder,
                                 const TrigramSettings& settings, const ModelListener& listener) {
  return Training(device, settings, listener).run(folder);
}

}  // namespace reel
