#include "data/yaml_tree.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "text/utf8.h"

namespace reel {
namespace {

using Kind = TreeNode::Kind;
using YAML::anchor_t;
using YAML::Mark;

class Events : public YAML::EventHandler {
 public:
  explicit Events(const TextFile& file)
      : tree(file), file_(file), budget_((1 << 20) + 32 * file.text.size()) {}

  void OnDocumentStart(const Mark& mark) override {
    // yaml-cpp answers a stray comma with empty documents, without end.
    if (std::exchange(document_start_, mark.pos) == mark.pos) {
      throw YAML::ParserException(mark, "unexpected character");
    }
  }
  void OnDocumentEnd() override {}

  void OnNull(const Mark& mark, anchor_t anchor) override { add({.line = mark.line + 1}, anchor); }

  void OnAlias(const Mark& mark, anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) throw YAML::ParserException(mark, "an alias inside its anchor");
    spend(found->second, mark.line + 1, std::ssize(open_anchors_) + 1);
    tree.add(found->second);
  }

  void OnScalar(const Mark& mark, const std::string& /*tag*/, anchor_t anchor,
                const std::string& text) override {
    if (valid_length(text) < text.size()) throw YAML::ParserException(mark, "a bad escape");
    const char style = file_.text[std::min<std::size_t>(mark.pos, file_.text.size())];
    const int line = mark.line + (style == '|' ? 2 : 1);  // a block's text starts below its bar
    add({.kind = Kind::string, .line = line, .folded = style == '>', .text = text}, anchor);
  }

  void OnSequenceStart(const Mark& mark, const std::string& /*tag*/, anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Kind::list, mark, anchor);
  }
  void OnMapStart(const Mark& mark, const std::string& /*tag*/, anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { OnMapEnd(); }
  void OnMapEnd() override {
    add(tree.close(), open_anchors_.back());
    open_anchors_.pop_back();
  }

  TreeBuilder tree;

 private:
  void open(Kind kind, const Mark& mark, anchor_t anchor) {
    tree.open(kind, mark.line + 1);
    open_anchors_.push_back(anchor);
  }

  void add(TreeNode node, anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      spend(node, node.line, 1);
      anchored_[anchor] = node;
    }
    tree.add(std::move(node));
  }

  /// Aliases of aliases let a few lines stand for gigabytes, so copies have a budget.
  void spend(const TreeNode& copied, int line, std::ptrdiff_t depth) {
    if (copied.is_list() || copied.is_map()) tree.check_depth(depth, line);
    const std::size_t bytes = sizeof(TreeNode) + copied.key.size() + copied.text.size();
    if (bytes > budget_) {
      throw Error("{}: its aliases expand to far more than the file's size", file_.place(line));
    }
    budget_ -= bytes;
    for (const TreeNode& child : copied.children) spend(child, line, depth + 1);
  }

  const TextFile& file_;
  std::size_t budget_;
  int document_start_ = -1;
  std::vector<anchor_t> open_anchors_;
  std::map<anchor_t, TreeNode> anchored_;
};

/// yaml-cpp reads on to a bracket's end before it reports its start, and holds 240 bytes for each
/// that is open. Brackets in text count here too, so only far more than the limit are refused.
void check_brackets(const TextFile& file, const TreeBuilder& tree) {
  constexpr int kOpenForALevel = 1000;
  int open = 0;
  int line = 1;
  for (const char c : file.text) {
    if (c == '\n') ++line;
    if (c == '[' || c == '{') tree.check_depth(++open / kOpenForALevel, line);
    if (c == ']' || c == '}') open = std::max(open - 1, 0);
  }
}

}  // namespace

std::vector<TreeNode> yaml_documents(const TextFile& file) {
  Events events(file);
  check_brackets(file, events.tree);
  std::istringstream stream(file.text);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(events)) {
    }
  } catch (const YAML::Exception& error) {
    // A message may end with one byte of a character.
    const std::string_view cause = std::string_view(error.msg).substr(0, valid_length(error.msg));
    throw Error("{}: not valid YAML: {}", file.place(std::max(error.mark.line, 0) + 1),
                trim(cause));
  }
  return std::move(events.tree.roots());
}

}  // namespace reel
