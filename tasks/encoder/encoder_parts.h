#pragma once

#include <reel/layers/transformer.h>
#include <reel/layers/unit_length.h>
#include <reel/tasks/text/tokenizer.h>
#include <reel/tasks/train/trainer.h>

#include <filesystem>

#include "encoder/word_pieces.h"
#include "model_file.h"
#include "train/row_packer.h"

namespace reel {

struct EncoderOptions {
  TransformerOptions network;
  int longest = 0;           ///< the most tokens that it reads at once, with the two marks
  bool pools_first = false;  ///< a text's vector is that of its first mark, and not the mean

  /// Throws if a size is outside its limits.
  void check() const;
};

/// What an encoder makes of some texts, on the device.
struct Encodings {
  Tensor texts;  ///< [texts, width] each of length 1
  Tensor words;  ///< [all texts' words, width] each the mean of its pieces' vectors of length 1, if
                 ///< asked for
};

/// What an Encoder is.
struct EncoderParts {
  static constexpr int kBatchRows =
      256;  ///< in prediction: enough to hide the reading of the weights

  struct Batch {
    Ragged ids;
    Tensor positions;
  };

  /// Its weights are yet to be given.
  EncoderParts(const Device& device, WordPieces word_pieces, const EncoderOptions& own,
               std::uint64_t seed = 0);

  /// From a folder in Hugging Face's layout. It is not frozen yet.
  static std::shared_ptr<EncoderParts> load(const std::filesystem::path& folder,
                                            const Device& device, std::uint64_t seed = 0);
  /// From one of reel's models, frozen.
  static std::shared_ptr<EncoderParts> read(ModelFile::Reader& reader, const ModelFile& file);
  void write(ModelWriter& file) const;

  /// A Linear layer that the model in `folder` has above its encoder, if it has one of that name.
  static bool load_head(const std::filesystem::path& folder, const std::string& name,
                        const Linear& head);

  Index width() const { return options.network.width; }
  Parameters parameters() const;
  TrainOptions fine_tuning(int epochs, int batch, std::uint64_t seed) const;

  /// The ids of as much of a text as it reads at once.
  std::vector<int> opening(std::span<const Piece> cut) const;
  /// For a packer that is arranged by these sequences' lengths.
  static Batch upload(RowPacker& rows, const Layout& layout,
                      std::span<const std::vector<int>> sequences);
  /// [batch, width] of length 1, from what the network gave.
  Var pool(const Sequence& tokens) const;

  /// Through any context of its device. `words` is empty, or has each text's own. Those of a long
  /// text are read in several windows.
  Encodings encode(Context& through, std::span<const std::string_view> texts,
                   std::span<const std::vector<Token>> words = {}) const;

  WordPieces pieces;
  EncoderOptions options;
  Context context;  ///< made the weights, and trains them
  Transformer network;
};

}  // namespace reel
