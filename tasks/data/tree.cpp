#include "data/tree.h"

#include <reel/tasks/text/unicode.h>

#include <utility>

#include "data/limits.h"
#include "data/lines.h"
#include "text/utf8.h"

namespace reel {

const TreeNode* TreeNode::find(std::string_view name) const {
  if (!is_map()) return nullptr;
  const TreeNode* found = nullptr;
  for (const TreeNode& child : children) {
    if (child.key != name) continue;
    if (found != nullptr) {
      throw Error("{}: repeats the key {:?} of line {}", child.place(), name, found->line);
    }
    found = &child;
  }
  return found;
}

const TreeNode& TreeNode::operator[](std::string_view name) const {
  static const TreeNode missing;
  const TreeNode* found = find(name);
  return found != nullptr ? *found : missing;
}

const TreeNode& TreeNode::at(std::string_view name) const {
  if (!is_map()) refuse(fmt::format("an object with {:?}", name));
  const TreeNode* found = find(name);
  if (found == nullptr) throw Error("{}: has no {:?}", place(), name);
  return *found;
}

std::span<const TreeNode> TreeNode::items() const {
  if (!is_list() && kind != Kind::null) refuse("a list");
  return children;
}

std::span<const TreeNode> TreeNode::members() const {
  if (!is_map() && kind != Kind::null) refuse("an object");
  return children;
}

const std::string& TreeNode::string() const {
  if (kind != Kind::string && kind != Kind::literal) refuse("text");
  return text;
}

std::string TreeNode::optional_name() const {
  return kind == Kind::null ? "" : normalize(trim(string()));
}

std::string TreeNode::name() const {
  std::string own = optional_name();
  if (own.empty()) refuse("a name");
  return own;
}

int TreeNode::integer() const {
  std::string_view digits = text;
  if (digits.ends_with(".0")) digits.remove_suffix(2);  // as data frames write them
  const std::optional<int> number = number_in<int>(digits);
  if (!number) refuse("a whole number");
  return *number;
}

void TreeNode::refuse(std::string_view wanted) const {
  std::string found = excerpt(text);
  if (kind == Kind::null) found = "null";
  if (is_list()) found = "a list";
  if (is_map()) found = "an object";
  throw Error("{}: expected {}{}, but found {}", place(), wanted,
              key.empty() ? "" : " for " + excerpt(key), found);
}

TreeBuilder::TreeBuilder(const TextFile& file) : file_(file), open_(1) {}

void TreeBuilder::add(TreeNode node) {
  node.file = &file_;
  Level& level = open_.back();
  if (level.node.is_map() && !level.has_key) {
    level.key = std::move(node.text);
    level.has_key = true;
    return;
  }
  node.key = std::exchange(level.key, {});
  level.has_key = false;
  level.node.children.push_back(std::move(node));
}

void TreeBuilder::open(TreeNode::Kind kind, int line) {
  check_depth(std::ssize(open_), line);
  open_.push_back({{.kind = kind, .line = line}});
}

void TreeBuilder::check_depth(std::ptrdiff_t depth, int line) const {
  if (depth > kMaxNesting)
    throw Error("{}: is nested more than {} deep", file_.place(line), kMaxNesting);
}

TreeNode TreeBuilder::close() {
  TreeNode node = std::move(open_.back().node);
  open_.pop_back();
  return node;
}

}  // namespace reel
