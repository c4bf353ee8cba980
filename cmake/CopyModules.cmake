# oribi_copy_modules(TARGET): puts oribi's modules and the doctor's probe beside a program that links oribi statically.
cmake_policy(PUSH)
cmake_policy(SET CMP0112 NEW)  # Naming the folder of a target must not make the copy wait for it.
function(oribi_copy_modules target)
  set(files "")
  foreach(part probe cuda_module opencl_module mpi_module)
    if(TARGET oribi::${part})
      list(APPEND files $<TARGET_FILE:oribi::${part}>)
    endif()
  endforeach()
  add_custom_target(${target}_oribi_modules
    COMMAND ${CMAKE_COMMAND} -E make_directory $<TARGET_FILE_DIR:${target}>
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${files} $<TARGET_FILE_DIR:${target}>
    VERBATIM)
  add_dependencies(${target} ${target}_oribi_modules)
endfunction()
cmake_policy(POP)
