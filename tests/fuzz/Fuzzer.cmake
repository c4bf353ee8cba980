# fuzz_test is the seeded mutation test. oribi_fuzz runs the same readers under libFuzzer; scripts/fuzz builds it.
set(programs fuzz_test)
if(WIN32)
  set_source_files_properties(fuzz/libfuzzer.cpp PROPERTIES HEADER_FILE_ONLY ON)  # It needs POSIX signals.
endif()
if(ORIBI_SANITIZE MATCHES "fuzzer")
  file(GLOB sources CONFIGURE_DEPENDS fuzz/*.cpp)
  list(FILTER sources EXCLUDE REGEX "_test.cpp$")
  add_executable(oribi_fuzz ${sources} support/testing.cpp)
  oribi_configure_target(oribi_fuzz)
  target_include_directories(oribi_fuzz PRIVATE .)
  target_compile_definitions(oribi_fuzz PRIVATE DOCTEST_CONFIG_DISABLE ORIBI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(oribi_fuzz PRIVATE -fno-sanitize=fuzzer-no-link -Wno-unused)  # Disabled checks use nothing.
  target_link_libraries(oribi_fuzz PRIVATE oribi::oribi oribi_framework_api doctest::doctest -fsanitize=fuzzer)
  target_compile_options(oribi_cpu PRIVATE -fno-sanitize=fuzzer-no-link)  # Its loops would drown the readers' branches.
  list(APPEND programs oribi_fuzz)
endif()

set(unpacked ${CMAKE_CURRENT_BINARY_DIR}/keras_files)
if(TARGET oribi::keras)
  file(REMOVE_RECURSE ${unpacked})
  # Not the edge cases, many of which oribi must refuse.
  file(GLOB archives CONFIGURE_DEPENDS fixtures/keras_files/keras_[0-9]*.tar.xz)
  foreach(archive IN LISTS archives)
    string(REGEX REPLACE ".*_(.*)\\.tar\\.xz" "\\1" version ${archive})
    file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${unpacked}/${version})
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${archives})
endif()

foreach(program IN LISTS programs)
  target_include_directories(${program} PRIVATE ${core_headers} ../datasets)
  if(TARGET oribi::keras)
    target_include_directories(${program} PRIVATE ../formats/keras)
    target_compile_definitions(${program} PRIVATE ORIBI_KERAS_FIXTURES="${unpacked}")
    target_link_libraries(${program} PRIVATE oribi::keras_static)
  endif()
endforeach()
