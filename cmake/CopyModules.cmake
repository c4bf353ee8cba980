# oribi_copy_modules(TARGET): puts the GPU module, if oribi has one, beside a program that links oribi statically.
cmake_policy(PUSH)
cmake_policy(SET CMP0112 NEW)  # Naming the folder of a target must not make the copy wait for it.
function(oribi_copy_modules target)
  if(TARGET oribi::cuda_module)
    add_custom_target(${target}_oribi_modules
      COMMAND ${CMAKE_COMMAND} -E make_directory $<TARGET_FILE_DIR:${target}>
      COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:oribi::cuda_module> $<TARGET_FILE_DIR:${target}>
      VERBATIM)
    add_dependencies(${target} ${target}_oribi_modules)
  endif()
endfunction()
cmake_policy(POP)
