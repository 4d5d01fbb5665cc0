#include <reel/layers/pytorch.h>
#include <reel/tensor/math.h>

#include <ranges>
#include <set>

namespace reel {
namespace {

/// Some of a parameter's elements, as a view in PyTorch's layout, and where PyTorch keeps them.
struct Part {
  Tensor ours;
  Index first = 0;        // along the first axis of theirs
  bool is_added = false;  // PyTorch has two biases for it, and this is the second

  Tensor within(const Tensor& theirs) const { return theirs.slice(0, first, first + ours.size(0)); }
};

/// One tensor of a state_dict.
struct StateEntry {
  std::string name;
  Shape shape;
  std::vector<Part> parts;

  bool is_bias() const { return shape.rank() == 1; }
};

// PyTorch's GRU has the blocks r, z, n. Our U has n, r, z, and our b has n, r, z and then h's own
// n.
std::vector<StateEntry> entries_of(const Recurrent& layer, const std::string& prefix) {
  const Parameters all = layer.parameters();
  const Index width = layer.u_width();
  const Index hidden = layer.output_width() / layer.directions();
  const Index moved = shape_of(layer.cell()).shift * hidden;
  const Index shared = width - moved;
  std::vector<StateEntry> entries;
  for (Index i = 0; 3 * i < std::ssize(all); ++i) {
    const Tensor u = all[3 * i].parameter.value().transpose();
    const Tensor w = all[3 * i + 1].parameter.value().transpose();
    const Tensor b = all[3 * i + 2].parameter.value();
    const auto add = [&](const char* name, const Shape& shape, std::vector<Part> parts) {
      std::erase_if(parts, [](const Part& part) { return part.ours.count() == 0; });
      entries.push_back({fmt::format("{}{}_l{}{}", prefix, name, i / layer.directions(),
                                     i % layer.directions() == 0 ? "" : "_reverse"),
                         shape, std::move(parts)});
    };
    add("weight_ih", u.shape(), {{u.slice(0, moved, width)}, {u.slice(0, 0, moved), shared}});
    add("weight_hh", w.shape(), {{w}});
    add("bias_ih", {width}, {{b.slice(0, moved, width)}, {b.slice(0, 0, moved), shared}});
    add("bias_hh", {width},
        {{b.slice(0, moved, width), 0, true}, {b.slice(0, width, width + moved), shared}});
  }
  return entries;
}

void check_fit(const std::vector<StateEntry>& entries, const TensorFile& file,
               const PyTorchOptions& options) {
  std::set<std::string> taken;
  for (const StateEntry& entry : entries) {
    if (entry.is_bias() && !options.bias) continue;
    const auto found = file.tensors.find(entry.name);
    if (found == file.tensors.end() || found->second.type() == DType::i32) {
      throw Error("the file has no floating-point tensor {}{}", entry.name,
                  entry.is_bias() ? "; for a module with bias=False, give {.bias = false}" : "");
    }
    if (found->second.shape() != entry.shape) {
      throw Error("{} is {} in the file, but the layer needs {}", entry.name,
                  found->second.shape().text(), entry.shape.text());
    }
    taken.insert(entry.name);
  }
  const auto refuse_others = [&](const auto& tensors) {
    for (const std::string& name : std::views::keys(tensors)) {
      if (name.starts_with(options.prefix) && !taken.contains(name))
        throw Error("the layer has no place for the file's tensor {:?}", name);
    }
  };
  refuse_others(file.tensors);
  refuse_others(file.bytes);
}

}  // namespace

TensorFile to_pytorch(const Recurrent& layer, const PyTorchOptions& options) {
  TensorFile file{.metadata = {{"format", "pt"}}};
  for (const StateEntry& entry : entries_of(layer, options.prefix)) {
    const Tensor theirs = Tensor::lasting(entry.parts.front().ours.context(), entry.shape);
    theirs.fill(0);
    for (const Part& part : entry.parts) {
      if (!part.is_added) part.within(theirs).assign(part.ours);
    }
    if (options.bias || !entry.is_bias()) {
      file.tensors[entry.name] = theirs;
    } else if (sum(1 - equal(theirs, 0)).item() != 0) {
      throw Error("{} is not zero, so a module with bias=False would differ", entry.name);
    }
  }
  return file;
}

void from_pytorch(const Recurrent& layer, const TensorFile& file, const PyTorchOptions& options) {
  for (const auto& [name, parameter] : layer.parameters()) {
    if (parameter.frozen()) throw Error("a frozen layer cannot take other weights");
  }
  const std::vector<StateEntry> entries = entries_of(layer, options.prefix);
  check_fit(entries, file, options);
  for (const StateEntry& entry : entries) {
    for (const Part& part : entry.parts) {
      if (entry.is_bias() && !options.bias) {
        part.ours.fill(0);
      } else if (const Tensor theirs = part.within(file.tensors.at(entry.name)); part.is_added) {
        part.ours += theirs;
      } else {
        part.ours.assign(theirs);
      }
    }
  }
}

}  // namespace reel
