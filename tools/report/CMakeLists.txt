file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oribi_add_part(oribi_report ${sources})
target_include_directories(oribi_report PUBLIC include)
target_link_libraries(oribi_report PUBLIC oribi_framework_api PRIVATE oribi_datasets)
