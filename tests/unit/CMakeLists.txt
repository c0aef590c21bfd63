# The folders mirror src/. Each test_NAME.c under LAYER/ is the cmocka program test_LAYER_NAME. The
# other C files there are that layer's fixtures.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(test ${tests})
    string(REGEX MATCH "^([^/]+)/(.+/)?test_(.+)\\.c$" _ ${test})
    set(layer ${CMAKE_MATCH_1})
    set(name test_${layer}_${CMAKE_MATCH_3})

    if(NOT TARGET fixtures_${layer})
        file(GLOB_RECURSE fixtures CONFIGURE_DEPENDS ${layer}/*.c)
        list(FILTER fixtures EXCLUDE REGEX "/test_[^/]+\\.c$")
        add_library(fixtures_${layer} STATIC check.c ${fixtures})
        target_include_directories(fixtures_${layer} PUBLIC .)
        target_compile_definitions(fixtures_${layer}
                                   PUBLIC TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
        target_link_libraries(fixtures_${layer} PUBLIC belfry_${layer} PkgConfig::cmocka)
    endif()

    add_executable(${name} ${test})
    target_link_libraries(${name} PRIVATE fixtures_${layer})
    # cmocka hands every test a state pointer, which few use.
    target_compile_options(${name} PRIVATE -Wno-unused-parameter)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 240 SKIP_RETURN_CODE 77
                         ENVIRONMENT "G_SLICE=always-malloc;G_DEBUG=fatal-criticals")
endforeach()
