# Each NAME.c is the libFuzzer program fuzz_NAME, which starts from the files in seeds/NAME.
# Without libFuzzer they are only compiled, so that they keep in step with what they call.
file(GLOB targets CONFIGURE_DEPENDS *.c)
foreach(source ${targets})
    cmake_path(GET source STEM name)
    if(BELFRY_SANITIZE MATCHES fuzzer)
        add_executable(fuzz_${name} ${source})
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(fuzz_${name} OBJECT ${source})
    endif()
    target_link_libraries(fuzz_${name} PRIVATE belfry_agent belfry_api belfry_alert belfry_discovery
                                               belfry_import)
endforeach()
