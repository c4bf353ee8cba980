set(folder $<1:${CMAKE_CURRENT_BINARY_DIR}>)
set(cuda ${PROJECT_SOURCE_DIR}/backends/cuda)

add_library(oribi_stand_in_library MODULE stand_ins/library.cpp)
oribi_configure_target(oribi_stand_in_library)
target_link_libraries(oribi_stand_in_library PRIVATE ${CMAKE_DL_LIBS})

add_library(oribi_stand_in_module MODULE
  stand_ins/module.cpp ${cuda}/libraries/diagnoses.cpp ${cuda}/libraries/loading.cpp)
oribi_configure_target(oribi_stand_in_module)
target_include_directories(oribi_stand_in_module PRIVATE ${cuda})
target_link_libraries(oribi_stand_in_module PRIVATE oribi_backend_interface)
set_target_properties(oribi_stand_in_library oribi_stand_in_module PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})

add_test(NAME setup_cuda COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_scripts)
add_test(NAME cuda_build COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_cuda_build ${CMAKE_COMMAND})
set_tests_properties(cuda_build PROPERTIES SKIP_RETURN_CODE 77)

add_dependencies(doctor_test
  oribi_cli oribi_probe oribi_stand_in_lazy_device oribi_stand_in_library oribi_stand_in_module)
