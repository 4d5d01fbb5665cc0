#include <reel/kernels/cases/workspace.h>
#include <reel/kernels/error.h>

#include <algorithm>

namespace reel::kernels::cases {
namespace {

template <class T>
void upload_as(Backend& backend, void* to, const Values& values) {
  const std::vector<T> host(values.begin(), values.end());
  backend.upload(to, host.data(), std::ssize(host) * Index{sizeof(T)});
}

template <class T>
Values download_as(Backend& backend, const void* from, Index count) {
  std::vector<T> host(count);
  backend.download(host.data(), from, count * Index{sizeof(T)});
  return {host.begin(), host.end()};
}

}  // namespace

// The standard fixes what mt19937 gives, but not what its distributions make of it.
Values Workspace::between(Index count, double low, double high) {
  Values values(count);
  for (double& value : values) {
    value = static_cast<float>(low + (high - low) * 0x1p-32 * static_cast<double>(bits_()));
  }
  return values;
}

std::vector<int> Workspace::integers(Index count, int low, int high) {
  std::vector<int> values(count);
  for (int& value : values) value = low + static_cast<int>(bits_() % (high - low + 1));
  return values;
}

void* Workspace::array(DType type, const Values& values) {
  const Index count = std::ssize(values);
  // Even an empty array needs an address to be known by.
  arrays_.push_back({backend_->allocate(std::max(count * size_of(type), Index{1})), type, count});
  void* data = arrays_.back().memory.get();
  write(data, values);
  return data;
}

int* Workspace::ints(const std::vector<int>& values) {
  return static_cast<int*>(array(DType::i32, Values(values.begin(), values.end())));
}

int* Workspace::int_output(const std::string& name, Index count) {
  return watch(name, ints(std::vector<int>(count, kGarbage)));
}

Values Workspace::read(const void* data) {
  const Array& from = arrays_[find(data)];
  if (from.type == DType::i32) return download_as<int>(*backend_, data, from.count);
  if (from.type == DType::f32) return download_as<float>(*backend_, data, from.count);
  return download_as<double>(*backend_, data, from.count);
}

void Workspace::write(const void* data, const Values& values) {
  const Array& to = arrays_[find(data)];
  if (std::ssize(values) != to.count) {
    throw Error("cannot write {} values to an array of {}", values.size(), to.count);
  }
  if (to.type == DType::i32) return upload_as<int>(*backend_, to.memory.get(), values);
  if (to.type == DType::f32) return upload_as<float>(*backend_, to.memory.get(), values);
  upload_as<double>(*backend_, to.memory.get(), values);
}

std::vector<Output> Workspace::outputs() {
  std::vector<Output> all;
  for (const Array& each : arrays_) {
    if (each.name.empty()) continue;
    all.push_back({each.name, each.type, read(each.memory.get()), device_.driver().product_error});
  }
  return all;
}

std::vector<Values> Workspace::read_all() {
  std::vector<Values> all;
  all.reserve(arrays_.size());
  for (const Array& each : arrays_) all.push_back(read(each.memory.get()));
  return all;
}

void Workspace::write_all(const std::vector<Values>& all) {
  for (std::size_t i = 0; i < all.size(); ++i) write(arrays_.at(i).memory.get(), all[i]);
}

std::size_t Workspace::find(const void* data) const {
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    if (arrays_[i].memory.get() == data) return i;
  }
  throw Error("the array is not one of this workspace's");
}

}  // namespace reel::kernels::cases
