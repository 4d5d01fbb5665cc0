find_package(nlohmann_json REQUIRED GLOBAL)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
reel_library(tensor ${sources})
target_link_libraries(reel_tensor PUBLIC reel::kernels PRIVATE $<BUILD_LOCAL_INTERFACE:nlohmann_json::nlohmann_json>)
