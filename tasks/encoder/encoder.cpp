// From texts to vectors.

#include <reel/layers/pooling.h>
#include <reel/tasks/encoder/encoder.h>

#include <algorithm>

#include "data/limits.h"
#include "encoder/encoder_parts.h"
#include "share_work.h"
#include "train/batches.h"

namespace reel {
namespace {

/// The stretches of some texts that the network reads, and where its results go.
struct Windows {
  std::vector<std::vector<int>> ids;
  std::vector<int> texts;                 // the text that each one opens, or kNone
  std::vector<int> firsts = {0};          // each one's first piece, counted over all of them
  std::vector<int> pieces, starts = {0};  // each word's pieces, as bags

  /// Call it before the text's windows are added.
  void add_words(std::span<const Token> words, std::span<const Piece> cut) {
    std::size_t first = 0;
    for (const Token& word : words) {
      while (first < cut.size() && cut[first].end <= word.start) ++first;
      for (std::size_t i = first; i < cut.size() && cut[i].start < word.end; ++i) {
        pieces.push_back(firsts.back() + static_cast<int>(i));
      }
      starts.push_back(static_cast<int>(pieces.size()));
    }
  }

  /// Returns how many pieces it took.
  std::size_t add(std::vector<int> framed, int text) {
    const std::size_t count = framed.size() - 2;
    ids.push_back(std::move(framed));
    texts.push_back(text);
    firsts.push_back(firsts.back() + static_cast<int>(count));
    return count;
  }
};

Tensor list_of(Context& context, const std::vector<int>& values) {
  return Tensor::from(context, {std::ssize(values)}, values);
}

/// Where there are many, each of the device's threads takes whole batches.
void for_each_batch(Context& context, const std::vector<std::vector<int>>& batches,
                    FunctionRef<Context&, const std::vector<int>&> read) {
  const Index threads = context.device().driver().threads;
  if (threads == 1 || std::ssize(batches) < 4 * threads) {
    for (const std::vector<int>& batch : batches) read(context, batch);
    return;
  }
  std::vector<std::optional<Context>> contexts(threads);
  share_work(context.device(), threads, std::ssize(batches), [&](Index thread, Index i) {
    if (!contexts[thread]) contexts[thread].emplace(context.device());
    read(*contexts[thread], batches[i]);
  });
}

}  // namespace

void EncoderOptions::check() const {
  constexpr Index kMost = 1 << 20, kMostBlocks = 48;
  const TransformerOptions& n = network;
  const auto expect = [](Index size, Index least, Index most, const char* what) {
    if (size < least || size > most)
      throw Error("its {} must be from {} to {}, not {}", what, least, most, size);
  };
  expect(n.tokens, 1, kMost, "number of tokens");
  expect(n.positions, 3, kMost, "number of positions");
  expect(longest, 3, n.positions, "longest text");
  expect(n.width, 1, kMostWidth, "width");
  expect(n.inner, 1, Index{4} * kMostWidth, "inner width");
  expect(n.layers, 1, kMostBlocks, "number of layers");
  expect(n.heads, divide_up(n.width, kernels::AttentionArgs::kMostWidth), n.width,
         "number of heads");
  if (n.width % n.heads != 0) throw Error("its {} heads do not divide its width", n.heads);
}

EncoderParts::EncoderParts(const Device& device, WordPieces word_pieces, const EncoderOptions& own,
                           std::uint64_t seed)
    : pieces(std::move(word_pieces)),
      options(own),
      context(device, {.seed = seed, .spare_rows = true, .loading = true}),
      network(context, options.network) {
  if (pieces.vocabulary().size() > options.network.tokens)
    throw Error("it has more tokens than vectors for them");
}

Parameters EncoderParts::parameters() const {
  Parameters all;
  append(all, "pretrained", network.parameters());
  return all;
}

// A wider encoder needs smaller steps.
TrainOptions EncoderParts::fine_tuning(int epochs, int batch, std::uint64_t seed) const {
  const double rate = 1e-4 * std::min(1.0, std::pow(384.0 / static_cast<double>(width()), 1.5));
  return {.epochs = epochs,
          .batch = batch,
          .bucket = 1,
          .optimizer = {.learning_rate = rate, .weight_decay = 0.01, .clip_norm = 1},
          .schedule = {.decay = Schedule::Decay::linear, .warm_until = 0.1, .decay_from = 0.1},
          .seed = seed};
}

std::vector<int> EncoderParts::opening(std::span<const Piece> cut) const {
  return pieces.framed(cut.first(std::min<std::size_t>(cut.size(), options.longest - 2)));
}

EncoderParts::Batch EncoderParts::upload(RowPacker& rows, const Layout& layout,
                                         std::span<const std::vector<int>> sequences) {
  return {{rows.ids([&](int i, int at) { return sequences[i][at]; }), layout},
          rows.ids([](int /*i*/, int at) { return at; })};
}

Var EncoderParts::pool(const Sequence& tokens) const {
  return of_unit_length(options.pools_first ? tokens.reversed().last() : mean_pool(tokens));
}

Encodings EncoderParts::encode(Context& through, std::span<const std::string_view> texts,
                               std::span<const std::vector<Token>> words) const {
  Windows windows;
  for (int i = 0; i < std::ssize(texts); ++i) {
    const std::vector<Piece> cut = pieces.cut(texts[i]);
    if (!words.empty()) windows.add_words(words[i], cut);
    std::size_t done = windows.add(opening(cut), i);
    while (!words.empty() && done < cut.size())
      done += windows.add(opening(std::span(cut).subspan(done)), kNone);
  }
  const std::vector<int> lengths = lengths_of(windows.ids);

  const auto zeros = [&](Index rows) {
    const Tensor table = Tensor::lasting(through, {rows, width()});  // other threads add to it
    table.fill(0);
    return table;
  };
  const Tensor of_texts = zeros(std::ssize(texts));
  const Tensor of_pieces = words.empty() ? Tensor() : zeros(windows.firsts.back() + 1);
  const auto read = [&](Context& own, std::vector<int> chosen) {
    Tape tape(own, Mode::predict);
    RowPacker rows;
    const Batch batch = upload(rows, rows.arrange(own, chosen, lengths), windows.ids);
    // The last blocks turn every token towards the whole text, so words are read before them.
    const int depth = (2 * options.network.layers + 2) / 3;
    const Sequence inner = network.run(network.embed(tape, batch.ids, batch.positions), 0, depth);
    const Sequence tokens = network.run(inner, depth, options.network.layers);
    if (of_pieces.defined()) {
      const Tensor places = rows.ids([&](int i, int at) {
        return at > 0 && at + 1 < lengths[i] ? windows.firsts[i] + at - 1 : kNone;
      });
      scatter_add(of_pieces.on(own), {places}, of_unit_length(inner.data.value()));
    }
    for (int& i : chosen) i = windows.texts[i];
    scatter_add(of_texts.on(own), {list_of(own, chosen)}, pool(tokens).value());
  };
  for_each_batch(through, batches_by_length(lengths, kBatchRows), read);
  if (words.empty()) return {of_texts};
  return {of_texts, gather(of_pieces, {list_of(through, windows.pieces),
                                       list_of(through, windows.starts), Combine::mean})};
}

Encoder::Encoder(const std::filesystem::path& folder, const Device& device)
    : parts_(EncoderParts::load(folder, device)) {
  freeze(parts_->parameters());
}

Index Encoder::width() const { return parts_->width(); }

std::vector<int> Encoder::token_ids(std::string_view text) const {
  return parts_->pieces.framed(parts_->pieces.cut(text));
}

std::vector<float> Encoder::embed(std::span<const std::string_view> texts) const {
  Context context(parts_->context.device());
  return parts_->encode(context, texts).texts.to_vector<float>();
}

}  // namespace reel
