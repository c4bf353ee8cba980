find_package(doctest 2.4 REQUIRED)

if(NOT MSVC)
  add_compile_options(-O0)  # Optimizing the tests' own code would take far longer than running it.
endif()

add_library(oribi_test_support OBJECT support/main.cpp support/testing.cpp)
oribi_configure_target(oribi_test_support)
target_include_directories(oribi_test_support PUBLIC .)
target_compile_definitions(oribi_test_support
  PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS
  PRIVATE ORIBI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(oribi_test_support PUBLIC oribi::oribi oribi_framework_api doctest::doctest)

# Makes the program NAME_test, and the CTest entry NAME, from the sources in the folder NAME.
function(oribi_add_test_program name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name}_test ${sources})
  oribi_configure_target(${name}_test)
  target_link_libraries(${name}_test PRIVATE oribi_test_support)
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT ORIBI_TEST_DEVICE=cpu TIMEOUT 600)
endfunction()

# Runs a test program on the GPU too. CTest reports it as skipped where there is none.
function(oribi_test_on_gpu name)
  add_test(NAME ${name}_cuda COMMAND ${name}_test)
  set_tests_properties(${name}_cuda PROPERTIES ENVIRONMENT ORIBI_TEST_DEVICE=cuda SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

oribi_add_test_program(ops)
oribi_test_on_gpu(ops)
set(cpu_targets portable sse4 avx2 avx512)
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(cpu_targets portable neon)
endif()
foreach(target ${cpu_targets})
  add_test(NAME ops_${target} COMMAND ops_test "-tc=*vector kernels,a window of zeros*,functions hold*")
  set_tests_properties(ops_${target} PROPERTIES
    ENVIRONMENT "ORIBI_TEST_DEVICE=cpu;ORIBI_CPU_TARGET=${target}" SKIP_REGULAR_EXPRESSION "this processor runs only")
endforeach()

oribi_add_test_program(data)
find_package(ZLIB REQUIRED)
target_include_directories(data_test PRIVATE ../framework ../datasets)
target_link_libraries(data_test PRIVATE ZLIB::ZLIB Threads::Threads)
oribi_add_test_program(stb_clash)
target_include_directories(stb_clash_test SYSTEM PRIVATE ${ORIBI_STB_INCLUDE_DIR})
oribi_add_test_program(callbacks)
oribi_test_on_gpu(callbacks)
if(ORIBI_BUILD_EXAMPLES AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  oribi_add_test_program(examples)
  oribi_test_on_gpu(examples)
  add_dependencies(examples_test oribi_examples)
endif()

oribi_add_test_program(fuzz)
include(fuzz/Fuzzer.cmake)

oribi_add_test_program(choice_cache)
target_sources(choice_cache_test PRIVATE ../backends/cuda/choice_cache.cpp)
target_include_directories(choice_cache_test PRIVATE ../backends/cuda ../framework/backend)

add_subdirectory(stand_in)
foreach(name core training)
  oribi_add_test_program(${name})
  oribi_test_on_gpu(${name})
  oribi_test_on_stand_in(${name})
  target_include_directories(${name}_test PRIVATE ../framework ../framework/backend)
  target_link_libraries(${name}_test PRIVATE Threads::Threads)
endforeach()
if(ORIBI_SANITIZE STREQUAL "thread")
  add_test(NAME training_threads COMMAND training_test --test-suite=threads)
  set_tests_properties(training_threads PROPERTIES ENVIRONMENT ORIBI_TEST_DEVICE=cpu TIMEOUT 600)
endif()

find_package(Python3 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME python_reads_models COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/models/check.py)
  set_tests_properties(python_reads_models PROPERTIES SKIP_RETURN_CODE 77)
  add_test(NAME race_standings COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/benchmarks/test_standings.py)
endif()
add_subdirectory(package)
