find_package(fmt REQUIRED GLOBAL)
find_package(hwy REQUIRED)
find_package(Threads REQUIRED)

# OpenBLAS's thread count belongs to the whole process. So we keep a copy of our own, at one
# thread, hidden inside a shared library, and a host program's BLAS stays as it was. It must be the
# pthread build: the serial build gives wrong products when two threads call it at once.
find_library(REEL_OPENBLAS_ARCHIVE libopenblas.a PATH_SUFFIXES openblas-pthread REQUIRED)
find_path(REEL_OPENBLAS_INCLUDE openblas_config.h PATH_SUFFIXES openblas-pthread openblas REQUIRED)
add_library(reel_blas SHARED cpu/blas.cpp)
target_include_directories(reel_blas PRIVATE . include)
target_include_directories(reel_blas SYSTEM PRIVATE ${REEL_OPENBLAS_INCLUDE})
target_link_libraries(reel_blas PRIVATE ${REEL_OPENBLAS_ARCHIVE} Threads::Threads m)
target_link_options(reel_blas PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
set_target_properties(reel_blas PROPERTIES CXX_VISIBILITY_PRESET hidden)

file(GLOB sources CONFIGURE_DEPENDS *.cpp shared/*.cpp host/*.cpp reference/*.cpp cpu/*.cpp)
list(FILTER sources EXCLUDE REGEX "cpu/blas\\.cpp$")
reel_library(kernels ${sources})
target_link_libraries(reel_kernels PUBLIC fmt::fmt PRIVATE reel_blas hwy::hwy Threads::Threads)
# SSSE3 adds nothing to the portable code, and SVE's vectors cannot be kept in arrays.
target_compile_definitions(reel_kernels PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

if(REEL_CUDA)
  add_subdirectory(cuda)
endif()

# The table of cases is a library of its own, shared by the tests and the benchmarks.
file(GLOB case_sources CONFIGURE_DEPENDS cases/*.cpp cases/ladders/*.cpp cases/peers/*.cpp)
reel_library(cases ${case_sources})
target_link_libraries(reel_cases PUBLIC reel::kernels PRIVATE reel_blas hwy::hwy ${CMAKE_DL_LIBS})
target_compile_definitions(reel_cases PRIVATE $<TARGET_PROPERTY:reel_kernels,COMPILE_DEFINITIONS>)

# Of a peer, the build takes only the header. Its library is loaded when its variant is asked for.
find_path(REEL_ONEDNN_INCLUDE oneapi/dnnl/dnnl.h)
if(REEL_ONEDNN_INCLUDE)
  target_include_directories(reel_cases SYSTEM PRIVATE ${REEL_ONEDNN_INCLUDE})
  set_source_files_properties(cases/peers/onednn.cpp PROPERTIES COMPILE_DEFINITIONS REEL_ONEDNN)
endif()
if(REEL_CUDA)
  file(GLOB card_peer_sources CONFIGURE_DEPENDS cases/toolkit/*.cpp)
  target_sources(reel_cases PRIVATE ${card_peer_sources})
  target_include_directories(reel_cases PRIVATE cuda/toolkit)
  target_link_libraries(reel_cases PRIVATE CUDA::cudart_static)
endif()
