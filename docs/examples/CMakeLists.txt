# Each program checks its own result, and fails as a test if it does not learn or pass.
foreach(name classifier custom_op truncated_bptt)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE reel::layers)
  add_test(NAME examples.${name} COMMAND example_${name})
endforeach()
