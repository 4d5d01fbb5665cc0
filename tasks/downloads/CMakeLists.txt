# SHA-256. Static where the system has it so: each shared library adds to the start-up of every command.
find_library(REEL_MD NAMES libmd.a md REQUIRED)
find_path(REEL_MD_INCLUDE sha2.h REQUIRED)

add_library(reel_downloads STATIC download.cpp public_sets.cpp)
add_library(reel::downloads ALIAS reel_downloads)
target_include_directories(reel_downloads PUBLIC ..)
target_include_directories(reel_downloads SYSTEM PRIVATE ${REEL_MD_INCLUDE})
target_link_libraries(reel_downloads PUBLIC reel::tasks PRIVATE ${REEL_MD})

target_link_libraries(reel_cli PRIVATE reel_downloads)
set_source_files_properties(../cli/download.cpp TARGET_DIRECTORY reel_cli
  PROPERTIES COMPILE_DEFINITIONS REEL_DOWNLOADS)
