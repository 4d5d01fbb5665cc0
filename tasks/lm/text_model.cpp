// A model of running text: its file, which docs/language-models.md describes, and its scores.

#include <cmath>
#include <nlohmann/json.hpp>

#include "lm/mean_loss.h"
#include "lm/text_model_parts.h"
#include "model_file.h"

namespace reel {
namespace {

using nlohmann::json;

json describe(Unit unit, const LanguageModelOptions& options) {
  return {{"unit", unit == Unit::word ? "word" : "char"},
          {"cell", shape_of(options.cell).name},
          {"embedding", options.embedding},
          {"hidden", options.hidden},
          {"layers", options.layers}};
}

}  // namespace

TextModel::TextModel(const ModelFile& file) {
  file.read(ModelKind::language, [&](ModelFile::Reader& reader) {
    const json a = json::parse(reader.field("architecture"));
    const Unit unit = a.at("unit") == "word" ? Unit::word : Unit::character;
    const LanguageModelOptions options{
        .embedding = a.at("embedding"),
        .hidden = a.at("hidden"),
        .layers = a.at("layers"),
        .cell = kernels::cell_named(a.at("cell").get<std::string>()).value_or(Cell::lstm)};
    options.check();
    if (describe(unit, options) != a)
      throw Error("its architecture is not one that this reel knows");

    Vocabulary tokens(reader.strings("tokens"));
    std::vector<int> class_of = reader.array<int>("class_of");
    if (tokens.size() <= kSentenceEnd || std::ssize(class_of) != tokens.size()) {
      throw Error("its classes do not match its tokens");
    }
    file.expect_weights(Index{options.embedding} * (tokens.size() + options.hidden) +
                        Index{options.layers} * options.hidden * options.hidden);
    parts_ = std::make_shared<TextModelParts>(file.device(), ContextOptions{.loading = true},
                                              Alphabet{unit, std::move(tokens)},
                                              std::move(class_of), options);
    reader.fill(parts_->network.parameters());
  });
}

TextModel TextModel::load(const std::filesystem::path& path, const Device& device) {
  return TextModel(ModelFile(path, device));
}

void TextModel::save(const std::filesystem::path& path) const {
  const LanguageModel& network = parts_->network;
  ModelWriter file(parts_->context.device(), ModelKind::language);
  file.add_field("architecture", describe(unit(), network.options()).dump());
  file.add_strings("tokens", parts_->alphabet.tokens.entries());
  file.add_array("class_of", network.class_of());
  file.add(network.parameters());
  file.save(path);
}

Unit TextModel::unit() const { return parts_->alphabet.unit; }

TextScores TextModel::score(std::string_view text) const {
  constexpr double kCodePoints = 0x110000;
  const WordIds ids = parts_->alphabet.encode(text);
  TextScores scores{.tokens = std::ssize(ids) - 1};
  if (scores.tokens == 0) throw Error("there is no text to score");
  Context context(parts_->context.device());
  scores.unknown_rate = static_cast<double>(std::ranges::count(ids, kUnknownWord)) /
                        static_cast<double>(scores.tokens);
  scores.loss = mean_loss(parts_->network, context, ids);
  scores.perplexity = std::exp(scores.loss);
  if (unit() == Unit::character) {
    scores.bits_per_char =
        std::log2(scores.perplexity) + scores.unknown_rate * std::log2(kCodePoints);
  }
  return scores;
}

std::vector<Figure> figures_of(const TextScores& scores) {
  std::vector<Figure> figures = {{"loss", scores.loss},
                                 {"perplexity", scores.perplexity},
                                 {"unknown_rate", scores.unknown_rate}};
  if (scores.bits_per_char)
    figures.insert(figures.begin(), {"bits_per_char", *scores.bits_per_char});
  return figures;
}

}  // namespace reel
