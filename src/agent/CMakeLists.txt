belfry_layer(agent USES sdk model)
target_include_directories(belfry_agent SYSTEM PRIVATE ${archive_INCLUDE_DIRS})
