#pragma once

#include <dlfcn.h>
#include <reel/kernels/error.h>

#include <string>

namespace reel::kernels::cases {

/// A library that is loaded by name, so that programs start without it. It is never unloaded.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& file) : handle_(dlopen(file.c_str(), RTLD_LAZY)) {}

  bool is_there() const { return handle_ != nullptr; }

  /// One of its functions, or of the libraries that it needs.
  template <class Function>
  Function* find(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw Error("cannot load {}", name);
    return reinterpret_cast<Function*>(address);
  }

 private:
  void* handle_;
};

/// `function` of `library`, with the type that its header gives it. Each use looks it up once.
#define REEL_LOADED(library, function)                                         \
  [] {                                                                         \
    static auto* const loaded = (library).find<decltype(function)>(#function); \
    return loaded;                                                             \
  }()

}  // namespace reel::kernels::cases
