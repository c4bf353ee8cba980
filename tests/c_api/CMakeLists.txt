enable_language(C)

add_executable(c_api_test c_api.c ../support/allocations.cpp)
oribi_configure_target(c_api_test)
target_include_directories(c_api_test PRIVATE ..)
set_target_properties(c_api_test PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF UNITY_BUILD OFF
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
target_compile_options(c_api_test PRIVATE
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wstrict-prototypes;$<$<BOOL:${ORIBI_WARNINGS_AS_ERRORS}>:-Werror>>")
target_link_libraries(c_api_test PRIVATE oribi::oribi Threads::Threads)
add_test(NAME c_api COMMAND c_api_test)
set_tests_properties(c_api PROPERTIES ENVIRONMENT ORIBI_TEST_DEVICE=cpu TIMEOUT 600)
oribi_test_on_gpu(c_api)
