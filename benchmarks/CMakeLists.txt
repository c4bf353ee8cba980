add_executable(data_pipeline data_pipeline.cpp)
oribi_configure_target(data_pipeline)
target_link_libraries(data_pipeline PRIVATE oribi::oribi oribi_framework_api)

if(ORIBI_BUILD_EXAMPLES)
  add_executable(held_out held_out.cpp)
  oribi_configure_target(held_out)
  target_include_directories(held_out PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(held_out PRIVATE oribi_example_support)
endif()

add_executable(survey survey.cpp survey_nets.cpp)
oribi_configure_target(survey)
target_link_libraries(survey PRIVATE oribi::oribi $<TARGET_NAME_IF_EXISTS:oribi::keras_static>)
