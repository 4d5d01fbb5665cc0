set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED CONFIG COMPONENTS context)
find_library(REEL_REFERENCE_BLAS libblas.a PATH_SUFFIXES blas REQUIRED)

# The CUDA backend as plain C++, with this folder's toolkit.h. Its namespace is renamed, so that one
# program can hold both this build and the real one.
set(kernels ${PROJECT_SOURCE_DIR}/kernels)
file(GLOB backend CONFIGURE_DEPENDS ${kernels}/cuda/*.cpp ${kernels}/cuda/*.cu)
set_source_files_properties(${backend} PROPERTIES LANGUAGE CXX)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(emulator STATIC ${sources} ${backend})
target_compile_definitions(emulator PRIVATE gpu=emulated_gpu)
target_compile_options(emulator PRIVATE -Wno-unknown-pragmas)
target_include_directories(emulator PUBLIC . .. PRIVATE ${kernels})
target_link_libraries(emulator PUBLIC reel::kernels PRIVATE Boost::context ${REEL_REFERENCE_BLAS})
