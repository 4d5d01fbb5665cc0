// What a model's file keeps of its encoder: all of it, so that the model needs nothing else.

#include <nlohmann/json.hpp>

#include "encoder/encoder_parts.h"

namespace reel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TransformerOptions, tokens, positions, width, heads, inner,
                                   layers, epsilon)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EncoderOptions, network, longest, pools_first)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WordPieceOptions, lower_case, strip_accents, splits_chinese,
                                   marks)

void EncoderParts::write(ModelWriter& file) const {
  file.add_field("pretrained", nlohmann::json(options).dump());
  file.add_field("word_pieces", nlohmann::json(pieces.options()).dump());
  file.add_strings("pieces", pieces.vocabulary().entries());
  file.add(parameters());
}

std::shared_ptr<EncoderParts> EncoderParts::read(ModelFile::Reader& reader, const ModelFile& file) {
  const auto fields = nlohmann::json::parse(reader.field("pretrained"));
  const EncoderOptions options = fields;
  options.check();
  const TransformerOptions& n = options.network;
  // Reading cuts a number down to fit its field, so what was read must give the same again.
  if (nlohmann::json(options) != fields || n.epsilon < 0 || n.epsilon > 1)
    throw Error("its encoder is not one that this reel knows");
  file.expect_weights(n.width * (n.tokens + n.positions + n.layers * (4 * n.width + 2 * n.inner)));
  WordPieces pieces(Vocabulary(reader.strings("pieces")),
                    nlohmann::json::parse(reader.field("word_pieces")));
  auto parts = std::make_shared<EncoderParts>(file.device(), std::move(pieces), options);
  reader.fill(parts->parameters());
  return parts;
}

}  // namespace reel
