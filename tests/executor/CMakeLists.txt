add_executable(sdk_executor main.c client.c)
target_link_libraries(sdk_executor PRIVATE Belfry::static Threads::Threads)
