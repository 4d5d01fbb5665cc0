#include <reel/kernels/error.h>
#include <reel/tasks/text/unicode.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "text/utf8.h"

namespace reel {
namespace {

bool is_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(),
                     [](char byte) { return static_cast<unsigned char>(byte) < 0x80; });
}

/// The bytes before more than 30 marks stand in a row. Sorting marks takes quadratic time, so we
/// normalise such text in parts, with the bound of Unicode's stream-safe format.
std::size_t stream_safe_length(std::string_view text) {
  constexpr int kMaxMarks = 30;
  std::size_t at = 0;
  for (int marks = 0; at < text.size();) {
    const CodePoint point = decode(text, at);
    const utf8proc_property_t& property = *utf8proc_get_property(point.value);
    const bool is_mark = property.combining_class != 0 || property.ignorable ||
                         property.boundclass == UTF8PROC_BOUNDCLASS_EXTEND;
    marks = is_mark ? marks + 1 : 0;
    if (marks > kMaxMarks) break;
    at += point.bytes;
  }
  return at;
}

/// Composes `text` under utf8proc's further `options`, after `replace` has seen each code point.
std::string compose(std::string_view text, int options, utf8proc_custom_func replace) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = stream_safe_length(text);
    utf8proc_uint8_t* bytes = nullptr;
    const utf8proc_ssize_t size = utf8proc_map_custom(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
        static_cast<utf8proc_ssize_t>(length), &bytes,
        static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE), replace,
        nullptr);
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
    if (size < 0) throw Error("cannot normalise the text: {}", utf8proc_errmsg(size));
    result.append(reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size));
    text.remove_prefix(length);
  }
  return result;
}

/// Phones type curly quotes where data sets have straight ones.
utf8proc_int32_t straighten_quote(utf8proc_int32_t c, void* /*unused*/) {
  if ((c >= 0x2018 && c <= 0x201B) || c == 0x02BC) return '\'';  // ‘ ’ ‚ ‛ ʼ
  if (c >= 0x201C && c <= 0x201F) return '"';                    // “ ” „ ‟
  return c;
}

/// The byte that lies `count` code points after byte `at`.
std::size_t skip(std::string_view text, std::size_t at, int count) {
  for (; count > 0 && at < text.size(); --count) at += decode(text, at).bytes;
  return at;
}

/// L, M, N, P, S, Z or C.
char major_category(std::int32_t c) { return utf8proc_category_string(c)[0]; }

}  // namespace

std::string fold(std::string_view word) {
  if (is_ascii(word)) {
    std::string lower(word);
    for (char& c : lower) {
      if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
  }
  std::string folded =
      compose(word, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE, straighten_quote);
  return folded.empty() ? std::string(word) : folded;
}

std::string normalize(std::string_view word) {
  return is_ascii(word) ? std::string(word) : compose(word, 0, nullptr);
}

std::string_view substring(std::string_view text, int start, int end) {
  start = std::max(start, 0);
  const std::size_t first = skip(text, 0, start);
  return text.substr(first, skip(text, first, std::max(end, start) - start) - first);
}

std::vector<std::string_view> code_points(std::string_view text) {
  std::vector<std::string_view> points;
  points.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); at += points.back().size()) {
    points.push_back(text.substr(at, decode(text, at).bytes));
  }
  return points;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for (const std::string_view point : code_points(text))
    width += utf8proc_charwidth(decode(point, 0).value);
  return width;
}

Casing casing(std::string_view word) {
  int capitals = 0;
  int small = 0;
  bool starts_with_capital = false;
  for (std::size_t at = 0; at < word.size();) {
    const CodePoint point = decode(word, at);
    at += point.bytes;
    const utf8proc_category_t category = utf8proc_category(point.value);
    if (category == UTF8PROC_CATEGORY_LL) {
      ++small;
    } else if (category == UTF8PROC_CATEGORY_LU || category == UTF8PROC_CATEGORY_LT) {
      if (capitals + small == 0) starts_with_capital = true;
      ++capitals;
    }
  }
  if (capitals == 0) return small == 0 ? Casing::none : Casing::lower;
  if (capitals == 1 && starts_with_capital) return Casing::title;
  return small == 0 ? Casing::upper : Casing::mixed;
}

std::string shape(std::string_view folded_word) {
  std::string result;
  for (std::size_t at = 0; at < folded_word.size();) {
    const CodePoint point = decode(folded_word, at);
    at += point.bytes;
    const char category = major_category(point.value);
    if (category == 'M' && !result.empty()) continue;  // part of the character before it
    if (utf8proc_category(point.value) == UTF8PROC_CATEGORY_ND) {
      if (!result.ends_with("000000")) result += '0';
    } else if (category == 'L') {
      if (!result.ends_with('a')) result += 'a';
    } else {
      result += category == 'P' ? '.' : '$';
    }
  }
  return result;
}

}  // namespace reel
