find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0>=2.74)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(event REQUIRED IMPORTED_TARGET libevent libevent_pthreads)
pkg_check_modules(tls REQUIRED IMPORTED_TARGET libevent_openssl openssl)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl>=7.87)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(pq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(mariadb REQUIRED IMPORTED_TARGET libmariadb)
# http-parser has no pkg-config file.
find_library(http_parser_library http_parser REQUIRED)
add_library(PkgConfig::http_parser INTERFACE IMPORTED)
target_link_libraries(PkgConfig::http_parser INTERFACE ${http_parser_library})
# Only for its headers: the library is loaded on first use.
pkg_check_modules(ical REQUIRED libical>=3.0)
