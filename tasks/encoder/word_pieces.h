#pragma once

#include <reel/tasks/text/vocabulary.h>

#include <span>

namespace reel {

struct Piece {
  int id;
  int start, end;  ///< in code points of the text
};

struct WordPieceOptions {
  bool lower_case = true, strip_accents = true;
  bool splits_chinese = true;
  std::vector<std::string> marks;  ///< such as "[SEP]", which are pieces wherever they stand
};

/// BERT's tokeniser: it splits at spaces and punctuation, and cuts each word into the longest
/// pieces that it knows. A piece that goes on with a word starts with "##".
class WordPieces {
 public:
  /// Throws if the vocabulary lacks one of the marks.
  WordPieces(Vocabulary pieces, WordPieceOptions options);

  /// Throws on invalid UTF-8.
  std::vector<Piece> cut(std::string_view text) const;
  /// Between the marks for a text's start and end.
  std::vector<int> framed(std::span<const Piece> pieces) const;

  const Vocabulary& vocabulary() const { return pieces_; }
  const WordPieceOptions& options() const { return options_; }

 private:
  struct Word;

  int id_of(std::string_view mark) const;
  void add_letter(std::int32_t letter, int place, Word& word, std::vector<Piece>& to) const;
  /// Leaves the word empty.
  void finish(Word& word, std::vector<Piece>& to) const;

  Vocabulary pieces_;
  WordPieceOptions options_;
  int unknown_, start_, end_;
};

}  // namespace reel
