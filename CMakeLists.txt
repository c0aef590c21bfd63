cmake_minimum_required(VERSION 3.25)
project(belfry VERSION 0.1.0 LANGUAGES C)

set(BELFRY_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(BELFRY_TESTS "Build the tests, examples and benchmarks too" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wvla -Werror
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
add_compile_definitions(_GNU_SOURCE BELFRY_VERSION="${PROJECT_VERSION}")
if(BELFRY_SANITIZE)
    add_compile_options(-fsanitize=${BELFRY_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${BELFRY_SANITIZE})
elseif(CMAKE_BUILD_TYPE MATCHES "Rel")
    # Fortified headers mark results that the other builds let pass.
    add_compile_options(-fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
                        -Wno-unused-result)
    add_link_options(LINKER:-z,relro,-z,now)
endif()

include(GNUInstallDirs)
include(cmake/libraries.cmake)
include(cmake/layer.cmake)
include(cmake/console.cmake)

foreach(layer json schedule model engine store net protocol roster metrics dispatch discovery alert
              cluster api server sdk agent import cli)
    add_subdirectory(src/${layer})
endforeach()

add_executable(belfry src/main.c)
target_link_libraries(belfry PRIVATE belfry_server belfry_agent belfry_cli)
install(TARGETS belfry COMPONENT program)
add_subdirectory(packaging)

if(BELFRY_TESTS)
    enable_testing()
    add_subdirectory(tests/unit)
    add_subdirectory(tests/simulation)
    add_subdirectory(tests/fuzz)
    add_subdirectory(tests/threads)
    add_subdirectory(examples)
    add_subdirectory(bench)
endif()
