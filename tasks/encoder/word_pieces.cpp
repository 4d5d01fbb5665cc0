#include "encoder/word_pieces.h"

#include <reel/kernels/error.h>
#include <reel/kernels/types.h>
#include <reel/tasks/text/unicode.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "text/utf8.h"

namespace reel {
namespace {

constexpr std::size_t kLongestWord = 100;  // in letters; a longer one is unknown

bool is_dropped(std::int32_t c) {
  if (c == '\t' || c == '\n' || c == '\r') return false;
  const utf8proc_category_t kind = utf8proc_category(c);
  return c == 0xFFFD || kind == UTF8PROC_CATEGORY_CC || kind == UTF8PROC_CATEGORY_CF ||
         kind == UTF8PROC_CATEGORY_CO;
}

bool is_chinese(std::int32_t c) {
  constexpr auto kBlocks = std::to_array<std::pair<int, int>>({{0x3400, 0x4DBF},
                                                               {0x4E00, 0x9FFF},
                                                               {0xF900, 0xFAFF},
                                                               {0x20000, 0x2A6DF},
                                                               {0x2A700, 0x2B81F},
                                                               {0x2B920, 0x2CEAF},
                                                               {0x2F800, 0x2FA1F}});
  return std::ranges::any_of(kBlocks,
                             [=](auto block) { return c >= block.first && c <= block.second; });
}

bool is_punctuation(std::int32_t c) {
  const utf8proc_category_t kind = utf8proc_category(c);
  if (c < 0x80) return c > ' ' && kind > UTF8PROC_CATEGORY_NO;  // symbols too
  return kind >= UTF8PROC_CATEGORY_PC && kind <= UTF8PROC_CATEGORY_PO;
}

/// Calls `visit` with what the code point becomes: none, one or several.
void for_each_letter(std::int32_t c, const WordPieceOptions& options, const auto& visit) {
  std::array<std::int32_t, 8> parts = {c};
  const Index count = options.strip_accents ? utf8proc_decompose_char(c, parts.data(), parts.size(),
                                                                      UTF8PROC_DECOMPOSE, nullptr)
                                            : 1;
  for (const std::int32_t part : std::span(parts).first(count)) {
    if (options.strip_accents && utf8proc_category(part) == UTF8PROC_CATEGORY_MN) continue;
    visit(options.lower_case ? utf8proc_tolower(part) : part);
    if (options.lower_case && part == U'İ') visit(U'\u0307');  // it keeps its dot
  }
}

}  // namespace

struct WordPieces::Word {
  struct Letter {
    std::size_t byte;  // of `text`
    int place;         // in the code points of the whole text
  };

  std::string text;
  std::vector<Letter> letters;
};

WordPieces::WordPieces(Vocabulary pieces, WordPieceOptions options)
    : pieces_(std::move(pieces)),
      options_(std::move(options)),
      unknown_(id_of("[UNK]")),
      start_(id_of("[CLS]")),
      end_(id_of("[SEP]")) {
  for (const std::string& mark : options_.marks) id_of(mark);
}

int WordPieces::id_of(std::string_view mark) const {
  const int id = pieces_.find(mark);
  if (id == kNone || mark.empty()) throw Error("its vocabulary lacks the token {:?}", mark);
  return id;
}

std::vector<Piece> WordPieces::cut(std::string_view text) const {
  std::vector<Piece> pieces;
  Word word;
  for (int place = 0; !text.empty();) {
    const auto mark = std::ranges::find_if(
        options_.marks, [&](const std::string& own) { return text.starts_with(own); });
    if (mark != options_.marks.end()) {
      finish(word, pieces);
      pieces.push_back({id_of(*mark), place, place + static_cast<int>(code_points(*mark).size())});
      place = pieces.back().end;
      text.remove_prefix(mark->size());
      continue;
    }
    const auto [c, bytes] = decode(text, 0);
    if (!is_dropped(c)) {
      const bool stands_alone = options_.splits_chinese && is_chinese(c);
      if (stands_alone) finish(word, pieces);
      for_each_letter(c, options_,
                      [&](std::int32_t letter) { add_letter(letter, place, word, pieces); });
      if (stands_alone) finish(word, pieces);
    }
    text.remove_prefix(bytes);
    ++place;
  }
  finish(word, pieces);
  return pieces;
}

void WordPieces::add_letter(std::int32_t letter, int place, Word& word,
                            std::vector<Piece>& to) const {
  if (is_white_space(letter)) return finish(word, to);
  const bool stands_alone = is_punctuation(letter);
  if (stands_alone) finish(word, to);
  std::array<utf8proc_uint8_t, 4> bytes{};
  word.letters.push_back({word.text.size(), place});
  word.text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(letter, bytes.data()));
  if (stands_alone) finish(word, to);
}

void WordPieces::finish(Word& word, std::vector<Piece>& to) const {
  const auto& [text, letters] = word;
  const std::size_t before = to.size();
  std::string piece;
  for (std::size_t first = 0, end = 0; first < letters.size(); first = end) {
    piece.assign(first > 0 ? "##" : "").append(text, letters[first].byte);
    end = letters.size() <= kLongestWord ? letters.size() : first;
    while (end > first && pieces_.find(piece) == kNone) {
      --end;
      piece.resize((first > 0 ? 2 : 0) + letters[end].byte - letters[first].byte);
    }
    if (end == first) {
      to.resize(before);
      to.push_back({unknown_, letters.front().place, letters.back().place + 1});
      break;
    }
    to.push_back({pieces_.find(piece), letters[first].place, letters[end - 1].place + 1});
  }
  word.text.clear();
  word.letters.clear();
}

std::vector<int> WordPieces::framed(std::span<const Piece> pieces) const {
  std::vector<int> ids = {start_};
  for (const Piece& piece : pieces) ids.push_back(piece.id);
  ids.push_back(end_);
  return ids;
}

}  // namespace reel
