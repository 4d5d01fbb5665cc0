file(GLOB sources CONFIGURE_DEPENDS *.cpp)
reel_library(layers ${sources})
target_link_libraries(reel_layers PUBLIC reel::autograd)
