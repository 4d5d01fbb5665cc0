find_package(CLI11 REQUIRED)
find_package(ZLIB REQUIRED GLOBAL)
if(REEL_PYTHON_MODULE)  # a wheel has to run without it
  find_library(REEL_UTF8PROC libutf8proc.a REQUIRED)
endif()
find_library(REEL_UTF8PROC utf8proc REQUIRED)
find_path(REEL_UTF8PROC_INCLUDE utf8proc.h REQUIRED)
# Static where the system has them so: each shared library adds to the start-up of every command.
find_library(REEL_YAML NAMES libyaml-cpp.a yaml-cpp REQUIRED)
find_path(REEL_YAML_INCLUDE yaml-cpp/parser.h REQUIRED)
find_library(REEL_RE2 NAMES libre2.a re2 REQUIRED)
find_library(REEL_CSV NAMES libcsv.a csv REQUIRED)
find_path(REEL_CSV_INCLUDE csv.h REQUIRED)
find_library(REEL_DEFLATE NAMES libdeflate.a deflate REQUIRED)  # its CRC-32 is several times zlib's speed
find_path(REEL_CURL_INCLUDE curl/curl.h REQUIRED)  # the library is loaded when a download needs it

file(GLOB sources CONFIGURE_DEPENDS
  *.cpp text/*.cpp data/*.cpp score/*.cpp train/*.cpp intent/*.cpp slots/*.cpp nlu/*.cpp
  ngram/*.cpp lm/*.cpp trigram/*.cpp compare/*.cpp report/*.cpp learn/*.cpp
  encoder/*.cpp retriever/*.cpp qa/*.cpp values/*.cpp frames/*.cpp)
reel_library(tasks ${sources})
set_source_files_properties(train/identity.cpp PROPERTIES COMPILE_DEFINITIONS REEL_VERSION="${PROJECT_VERSION}")
target_include_directories(reel_tasks SYSTEM PRIVATE
  ${REEL_UTF8PROC_INCLUDE} ${REEL_YAML_INCLUDE} ${REEL_CSV_INCLUDE} ${REEL_CURL_INCLUDE})
target_link_libraries(reel_tasks
  PUBLIC reel::layers reel::cases
  PRIVATE $<BUILD_LOCAL_INTERFACE:nlohmann_json::nlohmann_json> ZLIB::ZLIB ${REEL_UTF8PROC} ${REEL_YAML} ${REEL_CSV} ${REEL_RE2}
    ${REEL_DEFLATE} ${CMAKE_DL_LIBS})

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(reel_cli ${cli_sources})
set_target_properties(reel_cli PROPERTIES OUTPUT_NAME reel)
target_include_directories(reel_cli PRIVATE .)
target_compile_definitions(reel_cli PRIVATE REEL_VERSION="${PROJECT_VERSION}")
target_link_libraries(reel_cli PRIVATE reel::tasks CLI11::CLI11)
set_target_properties(reel_cli PROPERTIES INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
if(REEL_INSTALL)
  install(TARGETS reel_cli)
endif()
# CLI11 is slow to compile, and runs once.
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# Each of these is a target that the library never names.
if(REEL_EXPORT)
  add_subdirectory(onnx)
endif()
if(REEL_DOWNLOADS)
  add_subdirectory(downloads)
endif()
if(REEL_MPI AND NOT SKBUILD)  # a wheel cannot know its users' MPI
  add_subdirectory(mpi)
endif()
if(REEL_PYTHON_MODULE)
  add_subdirectory(python)
endif()
if(REEL_SERVER)
  find_package(Boost 1.74 CONFIG REQUIRED)  # Beast, which is all headers
  file(GLOB server_sources CONFIGURE_DEPENDS server/*.cpp)
  add_library(reel_server STATIC ${server_sources})
  target_include_directories(reel_server PRIVATE .)
  target_link_libraries(reel_server PRIVATE reel::tasks Boost::headers nlohmann_json::nlohmann_json)
  target_link_libraries(reel_cli PRIVATE reel_server)
  set_source_files_properties(cli/serve.cpp PROPERTIES COMPILE_DEFINITIONS REEL_SERVER)
endif()
