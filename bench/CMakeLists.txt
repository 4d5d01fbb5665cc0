find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(reel-bench ${sources})
target_link_libraries(reel-bench PRIVATE reel::cases $<TARGET_NAME_IF_EXISTS:reel::layers> benchmark::benchmark)
