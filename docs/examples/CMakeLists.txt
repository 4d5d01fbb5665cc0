# Each program checks its own result, and fails as a test if it does not learn or pass.
function(reel_example name library)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE reel::${library})
  add_test(NAME examples.${name} COMMAND example_${name})
endfunction()

reel_example(classifier layers)
reel_example(custom_op layers)
reel_example(truncated_bptt layers)
reel_example(trigram tasks)
