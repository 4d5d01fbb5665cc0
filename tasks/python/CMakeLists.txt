# The wheel: the module and the program, which need only the libraries that every Linux has.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3.1 CONFIG REQUIRED)

pybind11_add_module(reel_python NO_EXTRAS
  module.cpp arguments.cpp prediction_dict.cpp loaded_model.cpp training.cpp)
set_target_properties(reel_python PROPERTIES OUTPUT_NAME _native INSTALL_RPATH $ORIGIN)
target_include_directories(reel_python PRIVATE ..)
target_compile_definitions(reel_python PRIVATE REEL_VERSION="${PROJECT_VERSION}")
target_link_libraries(reel_python PRIVATE reel::tasks)
target_link_options(reel_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# Debian's static RE2 cannot go into a shared library, so the module takes a copy of the shared one.
# Named first, it leaves the linker nothing to take from the other.
find_library(REEL_SHARED_RE2 libre2.so REQUIRED)
file(REAL_PATH ${REEL_SHARED_RE2} re2)
string(REGEX MATCH "libre2\\.so\\.[0-9]+" re2_name ${re2})
target_link_options(reel_python PRIVATE LINKER:--push-state,--no-as-needed,${re2},--pop-state)
install(FILES ${re2} DESTINATION reel RENAME ${re2_name})

# Our C++ runtime is newer than the one that a machine has, or that NumPy or PyTorch has loaded.
add_library(reel_fmt OBJECT fmt.cpp)
target_link_libraries(reel_fmt PRIVATE fmt::fmt)
foreach(target reel_python reel_cli)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:reel_fmt>)
endforeach()
foreach(target reel_python reel_cli reel_blas)
  target_link_options(${target} PRIVATE -static-libstdc++ LINKER:--as-needed LINKER:--gc-sections)
endforeach()
target_link_options(reel_cli PRIVATE -static-libgcc)
# The module must unwind with the system's libgcc, as glibc does when Python ends a thread. So it
# takes only the arithmetic from ours.
set(CMAKE_CXX_STANDARD_LIBRARIES "-l:libstdc++.a -lgcc")

# The program shares the package's OpenBLAS. These lead there from bin/ in a virtual environment,
# with --user, in Debian's and Fedora's own Pythons, and with --target.
set(python python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
set(folders ../lib/${python}/site-packages ../lib/${python}/dist-packages
  ../lib64/${python}/site-packages ..)
list(TRANSFORM folders REPLACE "(.+)" "$ORIGIN/\\1/reel")
set_target_properties(reel_cli PROPERTIES INSTALL_RPATH "${folders}")

# A name of its own, as CUDA's folder is searched first and may hold another reel's.
set_target_properties(reel_blas PROPERTIES OUTPUT_NAME reel_nn_blas)

install(TARGETS reel_python reel_blas LIBRARY DESTINATION reel)
install(TARGETS reel_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})

# The notices of the Debian packages whose code is inside.
foreach(package libopenblas-pthread-dev libhwy-dev libfmt-dev nlohmann-json3-dev libcli11-dev
    libutf8proc-dev libyaml-cpp-dev libre2-dev libcsv-dev libdeflate-dev
    libprotozero-dev libmd-dev)
  if(EXISTS /usr/share/doc/${package}/copyright)
    install(FILES /usr/share/doc/${package}/copyright
      DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME ${package})
  endif()
endforeach()
