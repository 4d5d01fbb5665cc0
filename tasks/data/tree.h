#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/text_file.h"

// JSON and YAML as one kind of tree. Unlike the parsers' own it knows its lines, for messages.

namespace reel {

struct TreeNode {
  enum class Kind { null, literal, string, list, map };  // a literal is a number, true or false

  Kind kind = Kind::null;
  int line = 0;
  bool folded = false;  ///< a YAML `>` block, whose line ends have become spaces
  const TextFile* file = nullptr;
  std::string key;  ///< in a map
  std::string text;
  std::vector<TreeNode> children;

  bool is_list() const { return kind == Kind::list; }
  bool is_map() const { return kind == Kind::map; }
  std::string place() const { return file->place(line); }

  /// Null unless this is a map with that key.
  const TreeNode* find(std::string_view name) const;
  bool has(std::string_view name) const { return find(name) != nullptr; }
  /// A null node where the key is missing.
  const TreeNode& operator[](std::string_view name) const;

  // These throw where the node is of another kind. Null passes for an empty list or map.
  const TreeNode& at(std::string_view name) const;
  std::span<const TreeNode> items() const;
  std::span<const TreeNode> members() const;
  const std::string& string() const;
  /// Trimmed and in NFC; empty for null.
  std::string optional_name() const;
  std::string name() const;
  int integer() const;

  [[noreturn]] void refuse(std::string_view wanted) const;
};

/// Gathers a parser's events.
class TreeBuilder {
 public:
  explicit TreeBuilder(const TextFile& file);

  /// In a map, keys and values alternate.
  void add(TreeNode node);
  void open(TreeNode::Kind kind, int line);
  /// The list or map that ended, which is yet to be added.
  TreeNode close();
  /// Throws if a list or map at this depth, from 1, is over the limit.
  void check_depth(std::ptrdiff_t depth, int line) const;
  /// The values at the top.
  std::vector<TreeNode>& roots() { return open_.front().node.children; }

 private:
  struct Level {
    TreeNode node;
    std::string key;
    bool has_key = false;
  };

  const TextFile& file_;
  std::vector<Level> open_;
};

}  // namespace reel
