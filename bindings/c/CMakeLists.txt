file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oribi_add_part(oribi_c_api ${sources})
target_include_directories(oribi_c_api PUBLIC include PRIVATE ../../layers/include ../../datasets/include)
target_link_libraries(oribi_c_api PUBLIC oribi_framework_api)
