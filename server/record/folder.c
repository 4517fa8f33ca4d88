// A folder of recordings.
#include "server/record/folder.h"

#include "base/error.h"
#include "formats/recording/summary.h"
#include "formats/source.h"
#include "server/net/log.h"
#include "server/net/metrics.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

METRIC(pruned, COUNTER, "orrery_recordings_pruned_total", "Recordings deleted to meet the folder's caps.");

enum { MAX_PRUNED_AT_ONCE = 64, ROOM_FOR_A_NAME = 128 };

static bool refuse_folder(const char *folder, const char *verb, orr_error *error) {
    orr_fail(error, ORR_SYSTEM_ERROR, "cannot %s this folder: %s", verb, strerror(errno));
    return orr_blame_file(folder, error);
}

bool folder_prepare(const char *folder, orr_error *error) {
    char inside[PATH_MAX - ROOM_FOR_A_NAME];
    if (snprintf(inside, sizeof inside, "%s/.", folder) >= (int)sizeof inside)
        return orr_fail(error, ORR_LIMIT, "the --record folder's path is too long");
    if (mkdir(folder, 0777) != 0 && errno != EEXIST) return refuse_folder(folder, "make", error);
    return access(inside, W_OK | X_OK) == 0 || refuse_folder(folder, "write in", error);
}

orr_tape *folder_create_recording(const char *folder, const orr_record *segment, orr_error *error) {
    char stamp[32] = "", suffix[32] = "", path[PATH_MAX];
    for (size_t from = 0, to = 0; segment->started[from] && to < sizeof stamp - 1; from++)
        if (!strchr("-:", segment->started[from])) stamp[to++] = segment->started[from];
    // A match in lock-step may be reset many times a second, and its epoch then finds a free name at once.
    for (uint64_t number = ORR_MAX(segment->epoch, 2);; number++) {
        snprintf(path, sizeof path, "%s/%s-%s%s.orr", folder, segment->match, stamp, suffix);
        orr_tape *tape = orr_tape_open_file(path, ORR_TAPE_CREATE, error);
        if (tape) return tape;
        if (error->status != ORR_CONFLICT) break;
        snprintf(suffix, sizeof suffix, "-%" PRIu64, number);
    }
    orr_blame_file(path, error);
    return NULL;
}

// Not every file system can promise it.
void folder_sync(const char *folder) {
    int handle = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (handle < 0) return;
    fsync(handle);
    close(handle);
}

static bool describe(const char *folder, const char *name, orr_arena *arena, folder_file *file) {
    const char *ending = strrchr(name, '.');
    if (!ending || strcasecmp(ending, ".orr") != 0 || name[0] == '.' || strchr(name, '/')) return false;
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = orr_arena_alloc(arena, size);
    snprintf(path, size, "%s/%s", folder, name);
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
    *file = (folder_file){path, path + strlen(folder) + 1, (uint64_t)status.st_size,
                          (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9};
    return true;
}

const char *folder_find(const char *folder, const char *name, orr_arena *arena) {
    folder_file file;
    return describe(folder, name, arena, &file) ? file.path : NULL;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const folder_file *)a)->name, ((const folder_file *)b)->name);
}

bool folder_list(const char *folder, folder_listing *listing, orr_error *error) {
    DIR *entries = opendir(folder);
    if (!entries) return refuse_folder(folder, "read", error);
    for (const struct dirent *entry; (entry = readdir(entries));) {
        folder_file file;
        if (describe(folder, entry->d_name, &listing->arena, &file)) *ORR_APPEND(&listing->files) = file;
    }
    closedir(entries);
    ORR_SORT(&listing->files, compare_names);
    return true;
}

void folder_listing_free(folder_listing *listing) {
    ORR_RELEASE_ARRAY(&listing->files);
    orr_arena_free(&listing->arena);
}

static int compare_ages(const void *a, const void *b) {
    return ORR_COMPARE(((const folder_file *)a)->modified_s, ((const folder_file *)b)->modified_s);
}

// A file that cannot be read as a recording may be anything, so it stays.
static bool may_go(const folder_file *file, const folder_caps *caps) {
    orr_tape *tape = orr_tape_open_file(file->path, ORR_TAPE_READ, NULL);
    bool idle = tape && !tape->type->is_live(tape);
    orr_tape_close(tape);
    orr_summary summary = {0};
    bool may = idle && orr_summarise(&summary, file->path, &(orr_error){0}) &&
               (summary.finished || summary.about.offline || !caps->spares_unfinished);
    orr_summary_free(&summary);
    return may;
}

bool folder_prune(const char *folder, const folder_caps *caps) {
    folder_listing listing = {0};
    folder_list(folder, &listing, NULL);
    ORR_SORT(&listing.files, compare_ages);
    double bytes = 0, now_s = (double)time(NULL);
    for (uint32_t i = 0; i < listing.files.count; i++) bytes += (double)listing.files.items[i].bytes;
    unsigned deleted = 0;
    for (uint32_t i = 0; i < listing.files.count && deleted < MAX_PRUNED_AT_ONCE; i++) {
        const folder_file *file = &listing.files.items[i];
        bool too_old = caps->seconds > 0 && now_s - file->modified_s > caps->seconds;
        if (!too_old && (caps->bytes == 0 || bytes <= caps->bytes)) break;
        if (!may_go(file, caps) || unlink(file->path) != 0) continue;
        bytes -= (double)file->bytes;
        deleted++;
        metric_add(&pruned, 0, 1);
        log_info("deleted a recording", LOG_TEXT("path", file->path),
                 LOG_TEXT("cap", too_old ? "age" : "size"));
    }
    folder_listing_free(&listing);
    return deleted < MAX_PRUNED_AT_ONCE;
}
