// What a trigram-or-real model keeps in its file. docs/trigram.md describes it.

#include <nlohmann/json.hpp>

#include "data/limits.h"
#include "model_file.h"
#include "trigram/parts.h"

namespace reel {
namespace {

using nlohmann::json;

/// Calls `visit(name, array)` for each array of an n-gram model.
template <class Levels, class F>
void for_each_array(std::string_view model, Levels& levels, const F& visit) {
  for (std::size_t k = 0; k < levels.size(); ++k) {
    const auto name = [&](const char* part) { return fmt::format("{}.{}.{}", model, k + 1, part); };
    visit(name("words"), levels[k].words);
    visit(name("log_probs"), levels[k].log_probs);
    if (k + 1 == levels.size()) continue;
    visit(name("backoffs"), levels[k].backoffs);
    visit(name("children"), levels[k].children);
  }
}

int size_in(const json& fields, const char* name, int most = kMostWidth) {
  const json& size = fields.at(name);
  if (!size.is_number_unsigned() || size > most)
    throw Error("its size for {} must be a whole number up to {}", name, most);
  return size;
}

NgramModel read_ngrams(ModelFile::Reader& reader, const char* name, const json& architecture) {
  std::vector<NgramLevel> levels(size_in(architecture, name, NgramModel::kMostOrder));
  for_each_array(name, levels, [&]<class T>(const std::string& part, std::vector<T>& array) {
    array = reader.array<T>(part);
  });
  return NgramModel(std::move(levels));
}

}  // namespace

TrigramModel::TrigramModel(const ModelFile& file) {
  const auto parts = std::make_shared<TrigramParts>(file.device(), ContextOptions{.loading = true});
  file.read(ModelKind::trigram_or_real, [&](ModelFile::Reader& reader) {
    const auto field = [&](const char* name) { return json::parse(reader.field(name)); };
    parts->words = Vocabulary(reader.strings("words"));
    const int words = parts->words.size();
    const json a = field("architecture");
    const int embedding = size_in(a, "embedding");
    const int hidden = size_in(a, "hidden");
    file.expect_weights(Index{embedding} * (words + hidden) + Index{hidden} * hidden);
    if (words <= kSentenceEnd) throw Error("it has no words");
    if (a.at("method") == "direct") {
      parts->judge.emplace(parts->context, JudgeOptions{words, embedding, hidden});
    } else {
      if (a.at("method") != "lm") throw Error("its method is not one that this reel knows");
      std::vector<int> class_of = reader.array<int>("lm.class_of");
      if (std::ssize(class_of) != words) throw Error("its word classes do not match its words");
      const int judge = size_in(a, "judge");
      file.expect_weights(Index{judge} * judge);
      parts->witnesses = {
          read_ngrams(reader, "trigram", a), read_ngrams(reader, "forward", a),
          read_ngrams(reader, "backward", a),
          LanguageModel(parts->context, std::move(class_of),
                        {.embedding = embedding, .hidden = hidden, .both_ways = true})};
      parts->judge.emplace(parts->context, JudgeOptions{.hidden = judge});
    }
    parts->calibration = {field("calibration").at("scale"), field("calibration").at("shift")};
    parts->dataset = field("dataset");
    reader.fill(parts->parameters());
  });
  parts_ = parts;
}

TrigramModel TrigramModel::load(const std::filesystem::path& path, const Device& device) {
  return TrigramModel(ModelFile(path, device));
}

void TrigramModel::save(const std::filesystem::path& path) const {
  ModelWriter file(parts_->context.device(), ModelKind::trigram_or_real);
  const JudgeOptions& judge = parts_->judge->options();
  json architecture = {
      {"method", "direct"}, {"embedding", judge.embedding}, {"hidden", judge.hidden}};
  if (parts_->witnesses) {
    const auto& [trigram, forward, backward, lstm] = *parts_->witnesses;
    architecture = {{"method", "lm"},
                    {"embedding", lstm.options().embedding},
                    {"hidden", lstm.options().hidden},
                    {"judge", judge.hidden},
                    {"trigram", trigram.order()},
                    {"forward", forward.order()},
                    {"backward", backward.order()}};
    const auto add = [&](const std::string& name, const auto& array) {
      file.add_array(name, array);
    };
    for_each_array("trigram", trigram.levels(), add);
    for_each_array("forward", forward.levels(), add);
    for_each_array("backward", backward.levels(), add);
    add("lm.class_of", lstm.class_of());
  }
  file.add_field("architecture", architecture.dump());
  file.add_strings("words", parts_->words.entries());
  file.add_field(
      "calibration",
      json{{"scale", parts_->calibration.scale}, {"shift", parts_->calibration.shift}}.dump());
  file.add_field("dataset", json(parts_->dataset).dump());
  file.add(parts_->parameters());
  file.save(path);
}

TrigramMethod TrigramModel::method() const {
  return parts_->witnesses ? TrigramMethod::lm : TrigramMethod::direct;
}

}  // namespace reel
