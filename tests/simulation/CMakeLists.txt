# The program `simulation`. planted.py links its objects again, with one fault in one source file.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(simulation ${sources})
target_link_libraries(simulation PRIVATE belfry_cluster belfry_sdk)
set_target_properties(simulation PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_test(NAME simulation COMMAND simulation --seeds 1-6)
set_tests_properties(simulation PROPERTIES TIMEOUT 600
                     ENVIRONMENT "G_SLICE=always-malloc;G_DEBUG=fatal-criticals")
