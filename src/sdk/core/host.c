#include "sdk/core/host.h"

void sdk_host_log(const SdkHost *host, bool is_warning, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    host->log(host->data, is_warning, message);
}
