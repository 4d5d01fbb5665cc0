find_path(REEL_PROTOZERO_INCLUDE protozero/pbf_writer.hpp REQUIRED)  # all headers

# The script becomes a string literal. ccache would not see a change behind #embed.
file(READ reel_onnx.py script)
file(CONFIGURE OUTPUT script.inc CONTENT "R\"script(@script@)script\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS reel_onnx.py)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(reel_onnx STATIC ${sources})
target_include_directories(reel_onnx PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(reel_onnx SYSTEM PRIVATE ${REEL_PROTOZERO_INCLUDE} ${REEL_UTF8PROC_INCLUDE})
target_link_libraries(reel_onnx PRIVATE reel::tasks nlohmann_json::nlohmann_json ZLIB::ZLIB ${REEL_UTF8PROC})
target_compile_options(reel_onnx PRIVATE -Os)  # it runs once, and compiles sooner so

target_link_libraries(reel_cli PRIVATE reel_onnx)
set_source_files_properties(../cli/export.cpp TARGET_DIRECTORY reel_cli
  PROPERTIES COMPILE_DEFINITIONS REEL_EXPORT)
