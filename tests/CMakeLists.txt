find_package(GTest REQUIRED)
include(GoogleTest)

# One program a folder, linked against that folder's library and the ones given after its name.
function(reel_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_tests ${sources})
  target_compile_options(${folder}_tests PRIVATE -O0)  # compiles far sooner; the work is in the libraries
  target_include_directories(${folder}_tests PRIVATE .)
  target_compile_definitions(${folder}_tests PRIVATE REEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${folder}_tests PRIVATE reel::${folder} ${ARGN} emulator GTest::gmock GTest::gtest_main)
  set_target_properties(${folder}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  gtest_discover_tests(${folder}_tests TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

add_subdirectory(emulator)
if(REEL_CUDA)
  add_subdirectory(nvcc)
else()
  add_test(NAME nvcc.DeviceCodeCompiles COMMAND echo "skipped: this build has no CUDA backend")
  set_tests_properties(nvcc.DeviceCodeCompiles PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endif()

# Replaces operator new in the programs that link it: see support/allocations.h.
add_library(allocation_counter OBJECT support/allocations.cpp)

reel_tests(kernels reel::cases)
reel_tests(tensor)
reel_tests(autograd)
reel_tests(layers allocation_counter nlohmann_json::nlohmann_json)
reel_tests(tasks allocation_counter ZLIB::ZLIB)
target_include_directories(tasks_tests PRIVATE ${PROJECT_SOURCE_DIR}/tasks)
target_compile_definitions(tasks_tests PRIVATE REEL_PROGRAM="$<TARGET_FILE:reel_cli>")
add_dependencies(tasks_tests reel_cli)

# For the bundle, three of those as one, since each program carries its own 2 MB of device code.
add_executable(engine_tests EXCLUDE_FROM_ALL
  $<TARGET_OBJECTS:tensor_tests> $<TARGET_OBJECTS:autograd_tests> $<TARGET_OBJECTS:layers_tests>)
target_link_libraries(engine_tests PRIVATE
  reel::layers allocation_counter emulator GTest::gmock GTest::gtest_main)
set_target_properties(engine_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(REEL_DOWNLOADS)
  reel_tests(downloads)
  target_compile_definitions(downloads_tests PRIVATE REEL_PROGRAM="$<TARGET_FILE:reel_cli>")
  add_dependencies(downloads_tests reel_cli)
endif()
find_package(Python3 3.11 REQUIRED)
foreach(part IN ITEMS limits models text writes)
  add_test(NAME reliability.${part} COMMAND Python3::Interpreter -B -m unittest discover -v
    -s ${CMAKE_CURRENT_SOURCE_DIR}/reliability -p ${part}_test.py)
  set_tests_properties(reliability.${part} PROPERTIES ENVIRONMENT REEL_PROGRAM=$<TARGET_FILE:reel_cli>)
endforeach()
add_test(NAME processes.StopResumeAndShare
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/processes/training_test.py -v)
set_tests_properties(processes.StopResumeAndShare PROPERTIES ENVIRONMENT
  "REEL_PROGRAM=$<TARGET_FILE:reel_cli>;REEL_MPIRUN=$<$<TARGET_EXISTS:reel_mpi>:${MPIEXEC_EXECUTABLE}>")
if(REEL_SERVER)
  add_test(NAME server.Serves COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/server/serve_test.py -v)
  set_tests_properties(server.Serves PROPERTIES ENVIRONMENT REEL_PROGRAM=$<TARGET_FILE:reel_cli>)
endif()
if(REEL_EXPORT)
  # REEL_EXPORT_PYTHON, read as the test runs, names a Python that has export/requirements.txt.
  add_test(NAME export.MatchesInOnnxRuntime
    COMMAND sh -c [[exec "${REEL_EXPORT_PYTHON:-python3}" -B "$0" -v]] ${CMAKE_CURRENT_SOURCE_DIR}/export/export_test.py)
  set_tests_properties(export.MatchesInOnnxRuntime PROPERTIES
    ENVIRONMENT REEL_PROGRAM=$<TARGET_FILE:reel_cli> SKIP_RETURN_CODE 77)
endif()
if(REEL_INSTALL AND CMAKE_BUILD_TYPE STREQUAL "Release")  # a user's program has no sanitizer
  add_test(NAME package.IsFoundOnceInstalled COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check installed ${PROJECT_BINARY_DIR})
endif()
