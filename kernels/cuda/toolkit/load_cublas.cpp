#include <dlfcn.h>
#include <reel/kernels/error.h>
#include <toolkit.h>

namespace reel::kernels::gpu {

void* cublas_function(const char* name) {
  void* library = dlopen(fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR).c_str(), RTLD_LAZY);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) {
    throw DeviceError("cannot load cuBLAS ({}); add its folder to LD_LIBRARY_PATH", dlerror());
  }
  return function;
}

}  // namespace reel::kernels::gpu
