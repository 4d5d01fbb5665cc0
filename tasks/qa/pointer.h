#pragma once

#include "encoder/encoder_parts.h"

namespace reel {

/// A question and its context, as the network reads them: [CLS] question [SEP] yes. no. text [SEP]
struct Query {
  static constexpr int kNoAnswer = 0;  ///< the place of [CLS]

  std::vector<int> ids;
  int yes = 0, no = 0;
  int text = 0, end = 0;  ///< the places of the text's pieces; those that do not fit are left out
};

/// An encoder with a head that scores each token as the start and as the end of an answer.
class Pointer {
 public:
  explicit Pointer(std::shared_ptr<EncoderParts> encoder);

  /// Takes the head from a pretrained model's folder, if that has one.
  void start_from(const std::filesystem::path& folder) const;

  Query query(std::string_view question, std::span<const Piece> text) const;
  /// [rows, 2]
  Sequence scores(Tape& tape, const EncoderParts::Batch& batch) const;
  /// For each sequence, its tokens' scores as starts and as ends.
  std::vector<std::array<std::vector<float>, 2>> scores(
      Context& context, std::span<const std::vector<int>> sequences) const;
  /// For i32 [2, batch] places: those of the starts, and of the ends.
  static Var loss(const Sequence& scores, const Tensor& answers);

  EncoderParts& encoder() const { return *encoder_; }
  /// Those of the head alone.
  Parameters parameters() const;

 private:
  std::shared_ptr<EncoderParts> encoder_;
  Linear head_;
};

}  // namespace reel
