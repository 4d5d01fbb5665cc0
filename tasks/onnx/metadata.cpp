// What a caller needs to turn a text into a graph's inputs, and its outputs into an answer.

#include <nlohmann/json.hpp>

#include "data/limits.h"
#include "lm/text_model_parts.h"
#include "nlu/model_parts.h"
#include "onnx/models.h"
#include "onnx/token_patterns.h"

namespace reel::onnx {
namespace {

using nlohmann::json;

constexpr int kFormatVersion = 1;  // which reel_onnx.py checks

void describe(Graph& graph, const char* kind, Splitting splitting, json fields) {
  const TokenPatterns patterns;
  fields["reel_onnx"] = kFormatVersion;
  fields["kind"] = kind;
  fields["token_pattern"] = splitting == Splitting::words ? patterns.words : patterns.white_space;
  fields["word_pattern"] = patterns.words;
  fields["run_pattern"] = patterns.run;
  fields["ignorable_pattern"] = patterns.ignorable;
  for (const auto& [key, value] : fields.items()) graph.describe(key, value.dump());
}

const char* name_of(Spelling spelling) {
  if (spelling == Spelling::subwords) return "subwords";
  return spelling == Spelling::folded ? "folded" : "exact";
}

}  // namespace

void add_metadata(Graph& graph, const ModelParts& model) {
  const Lexicon& lexicon = model.lexicon;
  json fields = {
      {"spelling", name_of(model.architecture.spelling)}, {"most_tokens", kMaxTextTokens},
      {"features", lexicon.features.known().entries()},   {"intents", lexicon.intents.entries()},
      {"tags", lexicon.tags.names().entries()},           {"known_values", lexicon.values.lists()},
      {"synonyms", lexicon.slot_values.synonyms.values},  {"regexes", lexicon.patterns.list()}};
  if (model.decision.linear) {
    const std::vector<int>& hashes = model.decision.linear->terms.hashes();
    fields["terms"] = std::vector<std::uint32_t>(hashes.begin(), hashes.end());
  }
  if (model.pretrained) {
    const WordPieceOptions& options = model.pretrained->pieces.options();
    fields["pieces"] = model.pretrained->pieces.vocabulary().entries();
    fields["piece_options"] = {{"lower_case", options.lower_case},
                               {"strip_accents", options.strip_accents},
                               {"splits_chinese", options.splits_chinese},
                               {"marks", options.marks},
                               {"longest", model.pretrained->options.longest}};
  }
  describe(graph, "intents-and-slots", lexicon.splitting, std::move(fields));
}

void add_metadata(Graph& graph, const TextModelParts& model) {
  const Alphabet& alphabet = model.alphabet;
  json tokens = json::array();
  for (int id = 0; id < alphabet.tokens.size(); ++id) tokens.push_back(alphabet.text_of(id));
  describe(
      graph, "language", Splitting::words,
      {{"unit", alphabet.unit == Unit::word ? "word" : "char"}, {"tokens", std::move(tokens)}});
}

}  // namespace reel::onnx
