# Each program checks its own result, and fails as a test if it does not learn or pass. What follows
# its library is its arguments in that test.
function(reel_example name library)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE reel::${library})
  add_test(NAME examples.${name} COMMAND example_${name} ${ARGN})
endfunction()

foreach(name first_steps tape_graph custom_op truncated_bptt overfitting
    one_to_one one_to_many many_to_one encoder_decoder tag_each_step)
  reel_example(${name} layers)
endforeach()
set(reviews ${PROJECT_SOURCE_DIR}/docs/sample/reviews)
reel_example(keras_sentiment tasks ${reviews}/negative.txt ${reviews}/positive.txt)
reel_example(trigram tasks)
reel_example(assistant tasks ${PROJECT_SOURCE_DIR}/docs/sample/train)
set_tests_properties(examples.assistant PROPERTIES PASS_REGULAR_EXPRESSION "\"value\":\"Lisbon\"")

find_package(Python3 3.10 REQUIRED)
set(book ${PROJECT_SOURCE_DIR}/docs/learn)
add_test(NAME book.IsTrueToTheCode COMMAND Python3::Interpreter ${book}/book.py ${PROJECT_BINARY_DIR} --check)
add_test(NAME book.NoticesDrift COMMAND Python3::Interpreter -B ${book}/book_test.py)
