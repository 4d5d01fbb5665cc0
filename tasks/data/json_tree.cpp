#include "data/json_tree.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "text/utf8.h"

namespace reel {
namespace {

using Json = nlohmann::json;
using Kind = TreeNode::Kind;

struct Cursor {
  std::string_view rest;
  int line = 1;  ///< of the last byte taken
  bool after_line_end = false;

  void advance() {
    if (after_line_end) ++line;
    after_line_end = rest.front() == '\n';
    rest.remove_prefix(1);
  }
};

/// The parser tells no positions, so it reads through an iterator that does.
struct CursorIterator {
  // NOLINTBEGIN(readability-identifier-naming): the standard's names
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;
  // NOLINTEND(readability-identifier-naming)

  Cursor* cursor = nullptr;

  char operator*() const { return cursor->rest.front(); }
  CursorIterator& operator++() {
    cursor->advance();
    return *this;
  }
  bool at_end() const { return cursor == nullptr || cursor->rest.empty(); }
  bool operator==(const CursorIterator& other) const { return at_end() == other.at_end(); }
};

/// Its public functions are nlohmann's SAX interface.
class Events {
 public:
  Events(const TextFile& file, Cursor& cursor) : tree(file), file_(file), cursor_(cursor) {}

  void parse_value() {
    Json::sax_parse(CursorIterator{&cursor_}, CursorIterator{}, this, Json::input_format_t::json,
                    /*strict=*/false, /*ignore_comments=*/true);
  }

  bool null() { return add(Kind::null, ""); }
  bool boolean(bool value) { return add(Kind::literal, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return add(Kind::literal, std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) { return add(Kind::literal, std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) { return add(Kind::literal, text); }
  bool string(std::string& text) { return add(Kind::string, text); }
  bool key(std::string& text) { return string(text); }
  bool binary(Json::binary_t& /*bytes*/) { return null(); }
  bool start_object(std::size_t /*size*/) { return open(Kind::map); }
  bool start_array(std::size_t /*size*/) { return open(Kind::list); }
  bool end_object() { return end_array(); }
  bool end_array() {
    tree.add(tree.close());
    return true;
  }

  bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& error) {
    std::string_view cause = error.what();
    if (const std::size_t dash = cause.find(" - "); dash != cause.npos) {
      cause.remove_prefix(dash + 3);
    }
    throw Error("{}: not valid JSON: {}", file_.place(cursor_.line),
                cause.substr(0, cause.find("; last read")));
  }

  TreeBuilder tree;

 private:
  bool add(Kind kind, std::string text) {
    tree.add({.kind = kind, .line = cursor_.line, .text = std::move(text)});
    return true;
  }

  bool open(Kind kind) {
    tree.open(kind, cursor_.line);
    return true;
  }

  const TextFile& file_;
  Cursor& cursor_;
};

/// One bracket is not enough: it may be a word of CoNLL.
bool starts_like_json(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  const std::string_view rest = trim(text.substr(1));
  return rest.starts_with('"') || rest.starts_with('{');
}

}  // namespace

std::span<const TreeNode> json_values(const TextFile& file) {
  if (!file.json) {
    Cursor cursor{file.text};
    Events events(file, cursor);
    while (cursor.rest.find_first_not_of(" \t\n") != std::string_view::npos) events.parse_value();
    file.json = std::make_shared<TreeNode>(TreeNode{.children = std::move(events.tree.roots())});
  }
  return file.json->children;
}

const TreeNode& sniff_json(const TextFile& file) {
  static const TreeNode none;
  const std::string ending = ending_of(file.path);
  const bool is_json = ending == ".json" || ending == ".jsonl" || starts_like_json(file.text);
  return is_json ? json_values(file).front() : none;
}

std::span<const TreeNode> json_records(const TextFile& file) {
  const std::span<const TreeNode> values = json_values(file);
  return values.size() == 1 && values.front().is_list() ? values.front().items() : values;
}

TreeNode take_json(std::string_view& text, const TextFile& file, int line) {
  Cursor cursor{text, line};
  Events events(file, cursor);
  events.parse_value();
  text = cursor.rest;
  return std::move(events.tree.roots().front());
}

std::string compact_json(const TreeNode& node) {
  if (node.kind == Kind::null) return "null";
  if (node.kind == Kind::literal) return node.text;
  if (node.kind == Kind::string) return json_string(node.text);
  std::string inside;
  for (const TreeNode& child : node.children) {
    if (!inside.empty()) inside += ',';
    if (node.is_map()) inside += json_string(child.key) + ':';
    inside += compact_json(child);
  }
  return node.is_map() ? '{' + inside + '}' : '[' + inside + ']';
}

std::string json_string(std::string_view text) {
  if (valid_length(text) < text.size()) throw Error("cannot write text that is not UTF-8");
  return Json(text).dump();
}

std::string json_lines_array(std::span<const std::string> values, int indent) {
  if (values.empty()) return "[]";
  const std::string margin(indent, ' ');
  return fmt::format("[\n{0}  {1}\n{0}]", margin, fmt::join(values, ",\n  " + margin));
}

}  // namespace reel
