/* Whether this machine suits a node. */
#include <errno.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/timex.h>
#include <unistd.h>

#include "server/doctor/doctor.h"
#include "server/store_settings.h"

#define ROOM_WANTED (UINT64_C(1) << 30)
#define ROOM_LEAST (UINT64_C(16) << 20)

enum {
    DESCRIPTORS_WANTED = 8192,
};

static char *nearest_existing(const char *path) {
    char *folder = g_strdup(path);
    while (!g_file_test(folder, G_FILE_TEST_EXISTS)) {
        g_autofree char *child = folder;
        folder = g_path_get_dirname(child);
    }
    return folder;
}

void doctor_check_folder(Doctor *doctor) {
    static const char make_room[] = "Make room, or lower --keep-runs and --keep-output.";
    g_autofree char *data_dir = store_settings_data_dir(doctor->settings);
    g_autofree char *folder = nearest_existing(data_dir);
    g_autofree char *inside = g_strconcat(folder, "/", NULL); /* So that a plain file fails. */
    struct statvfs disk;
    struct stat status;
    if (access(inside, R_OK | W_OK | X_OK) != 0 || statvfs(folder, &disk) != 0 ||
        stat(folder, &status) != 0) {
        doctor_object(doctor, "Run this as the node's account, and give it a --data of its own.",
                      "%s cannot be written: %s", folder, g_strerror(errno));
        return;
    }
    uint64_t room = (uint64_t)disk.f_bavail * disk.f_frsize;
    g_autofree char *size = g_format_size(room);
    if (room < ROOM_LEAST)
        doctor_object(doctor, make_room, "the disk of %s is full", data_dir);
    else if (room < ROOM_WANTED && !settings_text(doctor->settings, "store"))
        doctor_warn(doctor, make_room, "%s has only %s free", data_dir, size);
    else
        doctor_approve(doctor, "%s can be written, and has %s free", data_dir, size);
    if (g_str_equal(folder, data_dir) && (status.st_mode & S_IRWXO))
        doctor_warn(doctor, "Run chmod 700 on it: it holds tokens.", "%s is open to other accounts",
                    data_dir);
}

/* A node raises its soft limit by itself. */
void doctor_check_descriptors(Doctor *doctor) {
    struct rlimit limit = { 0 };
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_max >= DESCRIPTORS_WANTED)
        doctor_approve(doctor, "a node started from here may open %ju", (uintmax_t)limit.rlim_max);
    else
        doctor_warn(doctor,
                    "Raise the hard limit to 65536: LimitNOFILE in a unit, nofile in limits.conf.",
                    "a node started from here may open only %ju, so it takes %ju connections",
                    (uintmax_t)limit.rlim_max, (uintmax_t)limit.rlim_max / 2);
}

void doctor_check_clock(Doctor *doctor) {
    struct timex state = { .modes = 0 };
    if (adjtimex(&state) < 0 || (state.status & STA_UNSYNC))
        doctor_warn(doctor, DOCTOR_KEEP_TIME,
                    "the kernel does not report its clock as synchronised");
    else
        doctor_approve(doctor, "this machine's is synchronised");
    if (!doctor->store || !settings_text(doctor->settings, "store"))
        return;
    g_autoptr(GError) error = NULL;
    if (store_now_ms(doctor->store, &doctor->now_ms, &error))
        doctor_judge_skew(doctor, "this machine", g_get_real_time() / 1000 - doctor->now_ms);
    else
        doctor_object_to_store(doctor, error);
}
