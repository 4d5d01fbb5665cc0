#include "nlu/word_products.h"

namespace reel {
namespace {

constexpr Index kMostRows = 1024;  // of a batch; a larger one is not worth a look-up

bool is_worth_keeping(const Bag& bag) {
  return bag.is_known_word() || bag.shape == bag.spelling;  // or one with no n-grams
}

}  // namespace

InputProducts WordProducts::find(Tape& tape, const Layout& layout, const Sentences& all,
                                 std::span<const Word* const> words) {
  ids_.clear();
  starts_.assign(1, 0);
  if (std::ssize(words) > kMostRows) {
    for (const Word* word : words) add(all, *word);
    return {layout, multiply(tape)};
  }

  for (int d = 0; d < encoder_.directions(); ++d) {
    if (tables_[d].defined()) continue;
    tables_[d] = Tensor::lasting(context_, {room_ + kMostRows, encoder_.u_width()});
  }

  if (std::exchange(interrupted_, true)) kept_ = {};  // some of its rows were never written

  // New words take the table's next rows, and those that will be kept come first.
  const Index first_new = kept_.size();
  places_.assign(words.size(), kNone);
  for (std::size_t row = 0; row < words.size(); ++row) {
    const std::size_t begin = ids_.size();
    add(all, *words[row]);
    const std::string_view features(reinterpret_cast<const char*>(ids_.data() + begin),
                                    (ids_.size() - begin) * sizeof(int));
    places_[row] = kept_.find(features);
    if (places_[row] == kNone && kept_.size() < room_ && is_worth_keeping(words[row]->bag)) {
      places_[row] = kept_.add(features);
    } else {
      ids_.resize(begin);
      starts_.pop_back();
    }
  }
  Index end = kept_.size();
  for (std::size_t row = 0; row < words.size(); ++row) {
    if (places_[row] != kNone) continue;
    places_[row] = static_cast<int>(end++);
    add(all, *words[row]);
  }

  if (end > first_new) {
    const std::array<Tensor, 2> xu = multiply(tape);
    for (int d = 0; d < encoder_.directions(); ++d)
      tables_[d].slice(0, first_new, end).assign(xu[d]);
  }
  interrupted_ = false;
  return {layout, tables_, Tensor::from(context_, {std::ssize(places_)}, places_)};
}

void WordProducts::add(const Sentences& all, const Word& word) {
  all.append_ids(word, ids_);
  starts_.push_back(static_cast<int>(ids_.size()));
}

std::array<Tensor, 2> WordProducts::multiply(Tape& tape) const {
  const Tensor ids = Tensor::from(context_, {std::ssize(ids_)}, ids_);
  const Tensor starts = Tensor::from(context_, {std::ssize(starts_)}, starts_);
  return encoder_.times_u(embedding_(tape, ids, starts).value());
}

}  // namespace reel
