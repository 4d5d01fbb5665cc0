cmake_minimum_required(VERSION 4.4)
project(reel VERSION 0.1.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "reel needs GCC 16 or later, not ${CMAKE_CXX_COMPILER_VERSION}")
endif()

option(REEL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(REEL_BUILD_BENCH "Build reel-bench" ${PROJECT_IS_TOP_LEVEL})
option(REEL_BUILD_TASKS "Build reel::tasks and the program, and not just reel::core" ON)
option(REEL_SERVER "Build reel serve" ${PROJECT_IS_TOP_LEVEL})
option(REEL_EXPORT "Build reel export" ${PROJECT_IS_TOP_LEVEL})
option(REEL_DOWNLOADS "Build reel data get" ${PROJECT_IS_TOP_LEVEL})
option(REEL_MPI "Let training run under mpirun, if MPI is found" ${PROJECT_IS_TOP_LEVEL})
option(REEL_PYTHON_MODULE "Build the Python module, as pip does" OFF)
option(REEL_INSTALL "Add reel to what cmake --install installs" ${PROJECT_IS_TOP_LEVEL})
option(REEL_CUDA "Build the CUDA backend, if nvcc is found" ON)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  # Options structs are filled in part, by design.
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>")
elseif(NOT CMAKE_BUILD_TYPE)
  # A project that names no build type would get kernels that are many times slower.
  add_compile_options($<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:>>:-O3>)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # there are none, and the scan would double the work
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(REEL_CUDA)
  if(NOT CMAKE_CUDA_COMPILER)
    unset(CMAKE_CUDA_COMPILER CACHE)  # nvcc may have been installed since the last look
  endif()
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(REEL_CUDA AND CMAKE_CUDA_COMPILER)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_version)
  # Earlier graphs cannot record that a kernel may start before the last has ended.
  if(nvcc_version MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS 12.3)
    message(WARNING "reel needs CUDA 12.3 or later, not ${CMAKE_MATCH_1}; building for the CPU alone")
    set(REEL_CUDA OFF)
  endif()
endif()
if(REEL_CUDA AND CMAKE_CUDA_COMPILER)
  # Code for 8.6 also runs on 8.7 and 8.9. The last also keeps its PTX, for newer cards.
  set(architectures 75-real 80-real 86-real 90)
  if(NOT "$ENV{CUDAARCHS}" STREQUAL "")  # CMake itself reads it only when it first finds nvcc
    set(architectures $ENV{CUDAARCHS})
  endif()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "CUDA architectures")
  endif()
  enable_language(CUDA)
  # nvcc may call an older GCC, whose C++ runtime the linker would then find before ours.
  list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX "/gcc/")
  set(CMAKE_CUDA_STANDARD 20)  # nvcc 13 has no later one, so the headers that it reads keep to this
  set(CMAKE_CUDA_EXTENSIONS OFF)
else()
  set(REEL_CUDA OFF)
endif()

include(GNUInstallDirs)

# One library a folder. Each links only the one below it, which holds the include direction.
function(reel_library name)
  add_library(reel_${name} STATIC ${ARGN})
  add_library(reel::${name} ALIAS reel_${name})
  target_include_directories(reel_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE .)
  target_compile_features(reel_${name} PUBLIC cxx_std_23)
  set_target_properties(reel_${name} PROPERTIES EXPORT_NAME ${name})
  if(REEL_INSTALL)
    install(TARGETS reel_${name} EXPORT reel INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()
endfunction()

add_subdirectory(kernels)
add_subdirectory(tensor)
add_subdirectory(autograd)
add_subdirectory(layers)
if(REEL_BUILD_TASKS)
  add_subdirectory(tasks)
endif()

# The engine: kernels, tensors, the tape and layers.
add_library(reel_core INTERFACE)
add_library(reel::core ALIAS reel_core)
target_link_libraries(reel_core INTERFACE reel::layers)
set_target_properties(reel_core PROPERTIES EXPORT_NAME core)

if(REEL_INSTALL)
  include(CMakePackageConfigHelpers)
  set(package ${CMAKE_INSTALL_LIBDIR}/cmake/reel)
  configure_file(reel-config.cmake.in reel-config.cmake @ONLY)
  write_basic_package_version_file(reel-config-version.cmake COMPATIBILITY SameMinorVersion)
  install(TARGETS reel_core reel_blas EXPORT reel)
  install(EXPORT reel NAMESPACE reel:: FILE reel-targets.cmake DESTINATION ${package})
  install(FILES ${PROJECT_BINARY_DIR}/reel-config.cmake ${PROJECT_BINARY_DIR}/reel-config-version.cmake
    DESTINATION ${package})
  install(FILES LICENSE TYPE DOC)
endif()

if(REEL_BUILD_TESTS AND REEL_BUILD_TASKS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(docs/examples)
endif()
if(REEL_BUILD_BENCH AND REEL_BUILD_TASKS)
  add_subdirectory(bench)
endif()
