# Checks of what nvcc makes of the kernels, which the emulator cannot see.
foreach(check NoKernelCallsHostCode ASpillFailsTheBuild)
  add_test(NAME nvcc.${check} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${check}
           ${PROJECT_SOURCE_DIR}/kernels ${CMAKE_CUDA_COMPILER} -std=c++20 ${REEL_NVCC_FLAGS})
endforeach()
