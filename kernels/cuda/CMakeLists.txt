find_package(CUDAToolkit 12.3 REQUIRED GLOBAL)

# What nvcc compiles. The linter reads these files in the tests' host build instead.
file(GLOB device_sources CONFIGURE_DEPENDS *.cu toolkit/*.cu)
add_library(reel_device_code OBJECT ${device_sources})
target_include_directories(reel_device_code PRIVATE .. ../include toolkit)
set_target_properties(reel_device_code PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set(REEL_NVCC_FLAGS
  --expt-relaxed-constexpr  # lets kernels call the formulas in shared/
  -Xptxas=--warn-on-spills  # an error where warnings are, as in CI
  CACHE INTERNAL "")
target_compile_options(reel_device_code PRIVATE ${REEL_NVCC_FLAGS})

# The runtime is linked in, and looks for the driver only when it is first called.
file(GLOB host_sources CONFIGURE_DEPENDS *.cpp toolkit/*.cpp)
target_sources(reel_kernels PRIVATE ${host_sources} $<TARGET_OBJECTS:reel_device_code>)
target_include_directories(reel_kernels PRIVATE toolkit)
target_compile_definitions(reel_kernels PRIVATE REEL_CUDA)
target_link_libraries(reel_kernels PRIVATE CUDA::cudart_static)
# So that cuBLAS is found in this toolkit even if the system has not been told of it.
target_link_options(reel_kernels INTERFACE LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR})
