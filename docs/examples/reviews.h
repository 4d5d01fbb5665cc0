#pragma once

#include <reel/tasks/data/corpus.h>
#include <reel/tensor/ragged.h>

#include <algorithm>
#include <random>

/// Two files with a review on each line, as batches of word ids. A tenth is held out.
struct Reviews {
  struct Batch {
    reel::Ragged ids;
    reel::Tensor labels;  // [batch, 1] 1 for positive
  };

  /// The negative file, the positive one and, if they are not UTF-8, their encoding.
  Reviews(reel::Context& context, const std::vector<std::string>& arguments) {
    if (arguments.size() < 2)
      throw reel::Error("name a file of negative reviews, and one of positive");
    const std::array<std::filesystem::path, 2> files = {arguments[0], arguments[1]};
    std::vector<reel::Example> all = reel::read_examples(
        files, {.format = "lines", .encoding = arguments.size() > 2 ? arguments[2] : "UTF-8"});
    const std::vector<std::string> positive = all.back().intents;
    std::ranges::shuffle(all, std::mt19937(1));

    const auto batch_of = [&](std::span<const reel::Example> examples) {
      std::vector<reel::WordIds> ids;
      std::vector<float> labels;
      for (const reel::Example& example : examples) {
        reel::WordIds& own = ids.emplace_back();
        for (const auto& word : reel::spoken_words(example.text))
          own.push_back(words.add(word.text));
        labels.push_back(example.intents == positive ? 1 : 0);
      }
      return Batch{reel::Ragged::from(context, ids),
                   reel::Tensor::from(context, {std::ssize(labels), 1}, labels)};
    };
    const std::size_t held = all.size() / 10;
    test = batch_of(std::span(all).first(held));
    for (std::size_t at = held; at < all.size(); at += 32) {
      train.push_back(
          batch_of(std::span(all).subspan(at, std::min<std::size_t>(32, all.size() - at))));
    }
  }

  reel::Vocabulary words;
  std::vector<Batch> train;
  Batch test;
};
