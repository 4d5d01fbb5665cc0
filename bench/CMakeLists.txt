find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(reel-bench ${sources})
target_link_libraries(reel-bench PRIVATE reel::cases reel::tasks benchmark::benchmark)
