file(GLOB sources CONFIGURE_DEPENDS *.cpp)
reel_library(autograd ${sources})
target_link_libraries(reel_autograd PUBLIC reel::tensor)
