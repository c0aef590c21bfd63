belfry_layer(import USES model net protocol LIBS mariadb)
target_include_directories(belfry_import SYSTEM PRIVATE ${ical_INCLUDE_DIRS})
