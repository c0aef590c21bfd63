belfry_layer(sdk USES protocol net)

# libbelfry is this layer and what it needs of those below, linked into one object in which only
# the functions of belfry.h are global. So even the static library cannot clash with a host's names.
set(object ${CMAKE_CURRENT_BINARY_DIR}/belfry.o)
add_custom_command(
    OUTPUT ${object}
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o ${object}
            -Wl,--whole-archive $<TARGET_FILE:belfry_sdk> -Wl,--no-whole-archive
            $<TARGET_FILE:belfry_protocol> $<TARGET_FILE:belfry_json> $<TARGET_FILE:belfry_net>
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${object}
    DEPENDS belfry_sdk belfry_protocol belfry_json belfry_net
    VERBATIM)
add_custom_target(libbelfry_object DEPENDS ${object})

add_library(libbelfry SHARED ${object})
add_library(libbelfry_static STATIC ${object})
foreach(target libbelfry libbelfry_static)
    add_dependencies(${target} libbelfry_object)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME belfry LINKER_LANGUAGE C)
    target_include_directories(${target} INTERFACE ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(${target} PRIVATE PkgConfig::glib PkgConfig::jansson PkgConfig::event
                          PkgConfig::tls PkgConfig::curl Threads::Threads m)
endforeach()
set_target_properties(libbelfry PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
add_library(Belfry::belfry ALIAS libbelfry)
add_library(Belfry::static ALIAS libbelfry_static)

# Both package files find the rest by their own place, so an installed tree can be moved.
include(CMakePackageConfigHelpers)
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Belfry)
set(private_modules glib-2.0 jansson libevent libevent_pthreads libevent_openssl openssl libcurl)
list(JOIN private_modules " " private_modules)
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(belfry.pc.in belfry.pc @ONLY)
configure_file(belfry-static.pc.in belfry-static.pc @ONLY)
configure_file(BelfryConfig.cmake.in BelfryConfig.cmake @ONLY)
write_basic_package_version_file(BelfryConfigVersion.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS libbelfry libbelfry_static COMPONENT sdk)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE COMPONENT sdk)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/belfry.pc ${CMAKE_CURRENT_BINARY_DIR}/belfry-static.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT sdk)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/BelfryConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/BelfryConfigVersion.cmake
        DESTINATION ${cmake_folder} COMPONENT sdk)

if(BELFRY_TESTS)
    add_subdirectory(${PROJECT_SOURCE_DIR}/tests/executor ${PROJECT_BINARY_DIR}/tests/executor)
endif()
