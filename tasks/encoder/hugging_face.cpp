// Reads an encoder from the files that Hugging Face's libraries save.

#include <reel/tensor/math.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "encoder/encoder_parts.h"
#include "encoder/hub.h"

namespace reel {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

/// Gives the path of one of a model's files, if it has that.
using Files = std::function<std::optional<fs::path>(const std::string&)>;

/// What one architecture calls each thing, in its configuration and among its weights.
struct Family {
  std::string_view type;
  const char *width, *heads, *inner, *layers, *activation, *dropout;
  std::string_view blocks;
  std::array<std::string_view, 3> attention_in;
  std::string_view attention_out, attention_norm, widen, narrow, norm;
};

constexpr auto kFamilies =
    std::to_array<Family>({{"bert",
                            "hidden_size",
                            "num_attention_heads",
                            "intermediate_size",
                            "num_hidden_layers",
                            "hidden_act",
                            "hidden_dropout_prob",
                            "encoder.layer",
                            {"attention.self.query", "attention.self.key", "attention.self.value"},
                            "attention.output.dense",
                            "attention.output.LayerNorm",
                            "intermediate.dense",
                            "output.dense",
                            "output.LayerNorm"},
                           {"distilbert",
                            "dim",
                            "n_heads",
                            "hidden_dim",
                            "n_layers",
                            "activation",
                            "dropout",
                            "transformer.layer",
                            {"attention.q_lin", "attention.k_lin", "attention.v_lin"},
                            "attention.out_lin",
                            "sa_layer_norm",
                            "ffn.lin1",
                            "ffn.lin2",
                            "output_layer_norm"}});

fs::path required(const Files& files, const std::string& name) {
  const std::optional<fs::path> path = files(name);
  if (!path) throw Error("it has no {}", name);
  return *path;
}

/// For errors that do not say which of a model's files is at fault.
auto naming_the_file(const fs::path& path, const auto& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error("{}: {}", path.filename().string(), error.what());
  } catch (const json::exception& error) {
    throw Error("{} is not as expected ({})", path.filename().string(), error.what());
  }
}

json parse(const fs::path& path) {
  json content = json::parse(std::ifstream(path), nullptr, false);
  if (content.is_discarded()) throw Error("{} is not valid JSON", path.string());
  return content;
}

void expect(const json& found, const json& wanted, std::string_view what) {
  if (found != wanted)
    throw Error("its {} is {}, and reel supports only {}", what, found.dump(), wanted.dump());
}

/// Takes in what sentence-transformers adds, if it does.
void read_modules(const Files& files, EncoderOptions& options) {
  const std::optional<fs::path> modules = files("modules.json");
  if (!modules) return;
  for (const json& module : parse(*modules)) {
    const auto type = module.at("type").get<std::string>();
    if (type.ends_with(".Pooling")) {
      expect(module.at("path"), "1_Pooling", "folder for pooling");
      const json pooling = parse(required(files, "1_Pooling/config.json"));
      json mode = pooling.value("pooling_mode", json(""));
      for (const auto& [name, value] : pooling.items()) {
        if (name.starts_with("pooling_mode_") && value == true)
          mode = mode.get<std::string>() + name.substr(13);
      }
      options.pools_first = mode == "cls" || mode == "cls_token";
      if (!options.pools_first && mode != "mean_tokens") expect(mode, "mean", "pooling");
    } else if (!type.ends_with(".Transformer") && !type.ends_with(".Normalize")) {
      throw Error("it has a module of type {}, which reel does not support", type);
    }
  }
}

int read_longest(const Files& files, Index positions) {
  for (const auto& [name, key] : {std::pair{"sentence_bert_config.json", "max_seq_length"},
                                  {"tokenizer_config.json", "model_max_length"}}) {
    const std::optional<fs::path> path = files(name);
    const json length = path ? parse(*path).value(key, json()) : json();
    if (length.is_number())
      return static_cast<int>(std::clamp<double>(length, 0, static_cast<double>(positions)));
  }
  return static_cast<int>(positions);
}

WordPieces read_tokeniser(const json& file) {
  const json& model = file.at("model");
  const json& normalizer = file.at("normalizer");
  expect(model.value("type", "WordPiece"), "WordPiece", "tokeniser");
  expect(model.at("continuing_subword_prefix"), "##", "prefix of pieces");
  expect(model.at("max_input_chars_per_word"), 100, "longest word");
  expect(file.at("pre_tokenizer").at("type"), "BertPreTokenizer", "pre-tokeniser");
  expect(normalizer.at("type"), "BertNormalizer", "normaliser");
  expect(normalizer.at("clean_text"), true, "clean_text");
  const json& strips = normalizer.at("strip_accents");
  WordPieceOptions options{normalizer.at("lowercase"),
                           strips.is_null() ? normalizer.at("lowercase") : strips,
                           normalizer.at("handle_chinese_chars")};
  for (const json& token : file.at("added_tokens")) {
    if (token.at("normalized"))
      throw Error("it has the added token {}, which reel does not support",
                  token.at("content").dump());
    options.marks.push_back(token.at("content"));
  }
  std::vector<std::string> pieces(model.at("vocab").size());
  for (const auto& [piece, id] : model.at("vocab").items()) {
    if (id.get<std::size_t>() >= pieces.size()) throw Error("its tokens are not numbered in a row");
    pieces[id] = piece;
  }
  return {Vocabulary(std::move(pieces)), std::move(options)};
}

/// All but the weights themselves.
struct Description {
  const Family* family;
  EncoderOptions options;
  WordPieces pieces;
  fs::path weights;
};

Description describe(const Files& files) {
  const json config = parse(required(files, "config.json"));
  const auto type = config.at("model_type").get<std::string>();
  const auto* family = std::ranges::find(kFamilies, type, &Family::type);
  if (family == kFamilies.end())
    throw Error("its architecture is {}, and reel runs only bert and distilbert", type);
  expect(config.value(family->activation, "gelu"), "gelu", "activation");
  expect(config.value("position_embedding_type", "absolute"), "absolute", "kind of positions");
  expect(config.value("is_decoder", false), false, "is_decoder");
  EncoderOptions options{{.tokens = config.at("vocab_size"),
                          .positions = config.at("max_position_embeddings"),
                          .width = config.at(family->width),
                          .heads = config.at(family->heads),
                          .inner = config.at(family->inner),
                          .layers = config.at(family->layers),
                          .epsilon = config.value("layer_norm_eps", 1e-12),
                          .dropout = config.value(family->dropout, 0.1)}};
  options.longest = read_longest(files, options.network.positions);
  options.check();
  read_modules(files, options);
  const fs::path tokeniser = required(files, "tokenizer.json");
  return {family, options,
          naming_the_file(tokeniser, [&] { return read_tokeniser(parse(tokeniser)); }),
          required(files, "model.safetensors")};
}

/// Gives parameters the file's tensors.
class Weights {
 public:
  Weights(const fs::path& path, const Parameters& parameters)
      : file_(naming_the_file(path, [&] { return SafetensorsReader(path); })),
        context_(parameters.front().parameter.value().context()) {
    for (const auto& [name, parameter] : parameters) parameters_.emplace(name, parameter);
  }

  void fill_encoder(const Family& family, int layers) {
    // A model that was saved with a head has its encoder's names after a prefix.
    if (!has("embeddings.word_embeddings.weight")) prefix_ = fmt::format("{}.", family.type);
    fill_embeddings();
    for (int i = 0; i < layers; ++i) fill_block(family, i);
  }

  bool fill_head(const std::string& name) {
    if (has(name + ".weight")) fill_linear("0", {name});
    return has(name + ".weight");
  }

 private:
  void fill_embeddings() {
    fill("tokens.table", read("embeddings.word_embeddings.weight"));
    // Every token is of the first type, so that vector can join the positions'.
    const Tensor positions = read("embeddings.position_embeddings.weight");
    const char* types = "embeddings.token_type_embeddings.weight";
    fill("positions.table", has(types) ? positions + read(types).select(0, 0) : positions);
    fill_norm("norm", "embeddings.LayerNorm");
  }

  void fill_block(const Family& family, int i) {
    const auto ours = [&](const char* name) { return fmt::format("{}.{}", i, name); };
    const auto theirs = [&](std::string_view name) {
      return fmt::format("{}.{}.{}", family.blocks, i, name);
    };
    const auto& [query, key, value] = family.attention_in;
    fill_linear(ours("attention_in"), {theirs(query), theirs(key), theirs(value)});
    fill_linear(ours("attention_out"), {theirs(family.attention_out)});
    fill_norm(ours("attention_norm"), theirs(family.attention_norm));
    fill_linear(ours("widen"), {theirs(family.widen)});
    fill_linear(ours("narrow"), {theirs(family.narrow)});
    fill_norm(ours("norm"), theirs(family.norm));
  }

  bool has(const std::string& name) const { return file_.contents().contains(prefix_ + name); }

  Tensor read(const std::string& name) {
    if (!has(name)) throw Error("it has no tensor {}", name);
    const Tensor value =
        file_.tensor(context_, file_.contents().at(prefix_ + name), [](std::string_view) {});
    if (!std::isfinite(sum(value).item())) throw Error("{} holds a NaN or an infinity", name);
    return value;
  }

  void fill(const std::string& name, const Tensor& value) const {
    const Parameter& parameter = parameters_.at(name);
    expect_shape(value, parameter.value().shape(), name);
    parameter.adopt(value);
  }

  void fill_norm(const std::string& ours, const std::string& theirs) {
    const bool is_old = has(theirs + ".gamma");
    fill(ours + ".gain", read(theirs + (is_old ? ".gamma" : ".weight")));
    fill(ours + ".bias", read(theirs + (is_old ? ".beta" : ".bias")));
  }

  /// Their matrices are [output, input]. Several go side by side.
  void fill_linear(const std::string& ours, const std::vector<std::string>& theirs) {
    for (const char* part : {".weight", ".bias"}) {
      const Tensor& all = parameters_.at(ours + part).value();
      const Index each = all.size(-1) / std::ssize(theirs);
      for (Index i = 0; i < std::ssize(theirs); ++i) {
        const Tensor own = all.slice(-1, i * each, (i + 1) * each);
        const Tensor place = own.rank() == 2 ? own.transpose() : own;
        const Tensor value = read(theirs[i] + part);
        expect_shape(value, place.shape(), theirs[i] + part);
        own.assign(own.rank() == 2 ? value.transpose() : value);
      }
    }
  }

  SafetensorsReader file_;
  Context& context_;
  std::map<std::string, Parameter> parameters_;
  std::string prefix_;
};

auto naming_the_encoder(const std::string& name, const auto& action) {
  try {
    return action();
  } catch (const DeviceError&) {
    throw;
  } catch (const Error& error) {
    throw Error("cannot use the encoder {}: {}", name, error.what());
  } catch (const json::exception& error) {
    throw Error("cannot use the encoder {}: its configuration is not as expected ({})", name,
                error.what());
  }
}

}  // namespace

fs::path find_encoder(const std::string& name, const DownloadListener& listener) {
  if (fs::is_directory(name)) return name;
  return naming_the_encoder(name, [&] {
    HubModel model(name, listener);
    const Description found = describe([&](const std::string& file) { return model.fetch(file); });
    model.remember_absences();
    return found.weights.parent_path();
  });
}

std::shared_ptr<EncoderParts> EncoderParts::load(const fs::path& folder, const Device& device,
                                                 std::uint64_t seed) {
  return naming_the_encoder(folder.string(), [&] {
    Description found = describe([&](const std::string& file) {
      return fs::exists(folder / file) ? std::optional(folder / file) : std::nullopt;
    });
    auto parts =
        std::make_shared<EncoderParts>(device, std::move(found.pieces), found.options, seed);
    Weights(found.weights, parts->network.parameters())
        .fill_encoder(*found.family, found.options.network.layers);
    return parts;
  });
}

bool EncoderParts::load_head(const fs::path& folder, const std::string& name, const Linear& head) {
  return naming_the_encoder(folder.string(), [&] {
    return Weights(folder / "model.safetensors", reel::parameters(head)).fill_head(name);
  });
}

}  // namespace reel
