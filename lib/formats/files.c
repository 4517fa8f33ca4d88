// Reading a whole file, up to the limit on its size.
#include "base/error.h"
#include "formats/source.h"
#include "schema/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

bool orr_refuse_read(orr_error *error) {
    return orr_fail(error, errno == ENOENT || errno == ENOTDIR ? ORR_NOT_FOUND : ORR_SYSTEM_ERROR,
                    "cannot read it: %s", strerror(errno));
}

bool orr_read_all(int file, orr_buffer *out, orr_error *error) {
    enum { LEAST_ROOM = 4096 };
    struct stat status;
    if (fstat(file, &status) != 0) return orr_refuse_read(error);
    size_t expected = (size_t)status.st_size;
    for (out->size = 0; ORR_MAX(expected, out->size) <= ORR_MAX_FILE_BYTES;) {
        if (out->capacity <= ORR_MAX(expected, out->size)) {
            orr_buffer_extend(out, expected + LEAST_ROOM);
            out->size -= expected + LEAST_ROOM;
        }
        ssize_t count = read(file, out->data + out->size, out->capacity - out->size);
        if (count == 0) return true;
        if (count < 0 && errno != EINTR) return orr_refuse_read(error);
        if (count > 0) out->size += (size_t)count;
    }
    return orr_fail(error, ORR_LIMIT, "the file is too large; the limit is 1 GiB");
}

// Windows and macOS find a file whatever the case of its name, so a scene that was written there may be
// wrong.
static void mention_other_case(const char *path, orr_error *error) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char folder_path[PATH_MAX];
    snprintf(folder_path, sizeof folder_path, "%.*s.", (int)(name - path), path);
    DIR *folder = opendir(folder_path);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strcasecmp(entry->d_name, name) == 0 && strcmp(entry->d_name, name) != 0)
            orr_fail(error, ORR_NOT_FOUND,
                     "cannot read it: letter case counts here, and the file is named %s",
                     orr_quote(entry->d_name).text);
    closedir(folder);
}

bool orr_read_file(const char *path, orr_buffer *out, orr_error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool good = file < 0 ? orr_refuse_read(error) : orr_read_all(file, out, error);
    if (file >= 0) close(file);
    if (file < 0 && error && error->status == ORR_NOT_FOUND) mention_other_case(path, error);
    return good || orr_blame_file(path, error);
}
