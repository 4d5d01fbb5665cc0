# A user's project. It takes reel from REEL_GIT, if that is given, or else from an installation.
cmake_minimum_required(VERSION 4.4)
project(outside LANGUAGES CXX)

if(REEL_GIT)
  include(FetchContent)
  FetchContent_Declare(reel GIT_REPOSITORY ${REEL_GIT} GIT_TAG ${REEL_TAG} EXCLUDE_FROM_ALL)
  FetchContent_MakeAvailable(reel)
else()
  find_package(reel 0.1 REQUIRED)
endif()

add_executable(core ../../docs/examples/first_steps.cpp)
target_link_libraries(core PRIVATE reel::core)
if(TARGET reel::tasks)
  add_executable(assistant ../../docs/examples/assistant.cpp)
  target_link_libraries(assistant PRIVATE reel::tasks)
endif()
