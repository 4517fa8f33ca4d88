// Reading a file without leaving a folder. The path is walked one name at a time, and the system follows no
// link by itself, so nothing outside is even looked at.
#include "formats/folder.h"

#include "base/error.h"
#include "formats/source.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEEPEST = 64, MOST_LINKS = 32 };

typedef struct walk {
    const char *root;
    int folders[DEEPEST]; // that are open, from the root down
    int depth, links;
    char rest[PATH_MAX]; // of the path
    orr_error *error;
} walk;

static bool refuse_escape(const walk *self) {
    return orr_fail(self->error, ORR_FORBIDDEN,
                    "this leads out of the scene folder; expected a path that stays inside it");
}

static bool set_rest(walk *self, const char *first, const char *then) {
    char joined[PATH_MAX];
    int length = snprintf(joined, sizeof joined, "%s%s%s", first, *then ? "/" : "", then);
    if (length < 0 || (size_t)length >= sizeof joined)
        return orr_fail(self->error, ORR_LIMIT, "the path is too long");
    memcpy(self->rest, joined, (size_t)length + 1);
    return true;
}

// A link may be absolute, if it points into the folder.
static bool follow_link(walk *self, const char *target, const char *then) {
    if (++self->links > MOST_LINKS) return orr_fail(self->error, ORR_LIMIT, "the path has too many links");
    if (*target != '/') return set_rest(self, target, then);
    char root[PATH_MAX];
    size_t length = realpath(self->root, root) ? strlen(root) : 0;
    if (!length || strncmp(target, root, length) != 0 || target[length] != '/') return refuse_escape(self);
    while (self->depth > 1) close(self->folders[--self->depth]);
    return set_rest(self, target + length + 1, then);
}

// Takes the first name off the path. If that is the file itself, it opens it.
static bool step(walk *self, int *file) {
    char *name = self->rest, *then = name + strcspn(name, "/"), target[PATH_MAX] = "";
    if (*then) *then++ = '\0';
    if (strcmp(name, "..") == 0) {
        if (self->depth == 1) return refuse_escape(self);
        close(self->folders[--self->depth]);
    }
    if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return set_rest(self, *then ? then : "", "");
    int folder = self->folders[self->depth - 1];
    if (readlinkat(folder, name, target, sizeof target - 1) > 0) return follow_link(self, target, then);
    if (self->depth == DEEPEST) return orr_fail(self->error, ORR_LIMIT, "the path is too deep");
    // Without O_NONBLOCK, opening a pipe would wait for ever.
    int opened =
        openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | (*then ? O_DIRECTORY : 0));
    if (opened < 0) return orr_refuse_read(self->error);
    *(*then ? &self->folders[self->depth++] : file) = opened;
    return set_rest(self, then, "");
}

static bool read_ordinary(const walk *self, int file, orr_buffer *out) {
    struct stat status;
    if (file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode))
        return orr_read_all(file, out, self->error);
    return orr_fail(self->error, ORR_FORBIDDEN,
                    "this is a folder, a pipe or a device; expected an ordinary file");
}

bool orr_read_file_within(const char *root, const char *path, orr_buffer *out, orr_error *error) {
    walk self = {root, {open(root, O_RDONLY | O_CLOEXEC | O_DIRECTORY)}, .error = error};
    self.depth = self.folders[0] >= 0;
    int file = -1;
    bool good = (self.depth || orr_refuse_read(error)) && (*path != '/' || refuse_escape(&self)) &&
                set_rest(&self, path, "");
    while (good && *self.rest) good = step(&self, &file);
    good = good && read_ordinary(&self, file, out);
    if (file >= 0) close(file);
    while (self.depth > 0) close(self.folders[--self.depth]);
    return good || orr_blame_file(path, error);
}
