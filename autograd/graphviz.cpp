#include <reel/autograd/graphviz.h>
#include <reel/autograd/tape.h>
#include <reel/tensor/math.h>

#include <algorithm>
#include <vector>

namespace reel {
namespace {

/// The size of the control character that UTF-8 text starts with, or 0. dot would copy it to an
/// SVG.
std::size_t control_bytes(std::string_view text) {
  if (text < " " || text.starts_with('\x7F')) return 1;
  if (text >= "\u0080" && text < "\u00A0") return 2;
  return text.starts_with("\uFFFE") || text.starts_with("\uFFFF") ? 3 : 0;
}

/// dot gives a meaning to quotes and backslashes in a label, and reads HTML's entities there.
std::string escaped(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const char c = text.front();
    const std::size_t control = control_bytes(text);
    if (c == '"' || c == '\\') safe += '\\';
    safe += c == '&' ? "&amp;" : std::string(1, control > 0 ? ' ' : c);
    text.remove_prefix(std::max<std::size_t>(control, 1));
  }
  return safe;
}

std::string name_of(Var var, const GraphNames& names) {
  if (const auto given = names.vars.find(var); given != names.vars.end()) return given->second;
  for (const auto& [name, parameter] : names.parameters) {
    if (var.inputs().empty() && var.value().data() == parameter.value().data()) return name;
  }
  return "";
}

std::string describe(Var var, const GraphNames& names) {
  const Scope temporaries(var.tape().context());
  const std::string name = name_of(var, names);
  std::string label = name.empty() ? "" : escaped(name) + "\\n";
  label += fmt::format("{} {}", escaped(var.op()), var.shape().text());
  if (var.has_grad()) {
    label += fmt::format("\\n|grad| {:.3g}", sqrt(sum(var.grad() * var.grad())).item());
  }
  const char* of_leaf = var.needs_grad() ? "#fde3c8" : "#eeeeee";
  return fmt::format(R"(label="{}", fillcolor="{}")", label,
                     var.inputs().empty() ? of_leaf : "#dce9f7");
}

}  // namespace

std::string to_graphviz(Var result, const GraphNames& names) {
  std::string dot =
      "digraph tape {\n"
      "  node [shape=box, style=\"rounded,filled\", fontname=\"sans-serif\", fontsize=11];\n";
  std::vector<Var> found = {result};
  std::map<Var, std::size_t> numbers = {{result, 0}};
  for (std::size_t number = 0; number < found.size(); ++number) {
    dot += fmt::format("  n{} [{}];\n", number, describe(found[number], names));
    for (const Var input : found[number].inputs()) {
      if (!input.defined()) continue;
      if (numbers.emplace(input, found.size()).second) found.push_back(input);
      dot += fmt::format("  n{} -> n{};\n", numbers[input], number);
    }
  }
  return dot + "}\n";
}

}  // namespace reel
