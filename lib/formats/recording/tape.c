// A tape that is a file. Its writer holds a lock, which the system lets go of however the process ends.
#define _GNU_SOURCE
#include "formats/recording/tape.h"

#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct file_tape {
    orr_tape tape;
    int handle;
    char path[];
} file_tape;

static int handle_of(const orr_tape *tape) {
    return ((const file_tape *)tape)->handle;
}

static bool cannot(const char *verb, orr_error *error) {
    return orr_fail(error, ORR_SYSTEM_ERROR, "cannot %s it: %s", verb, strerror(errno));
}

static bool measure(orr_tape *tape, uint64_t *size, orr_error *error) {
    struct stat status;
    if (fstat(handle_of(tape), &status) != 0) return cannot("read", error);
    *size = (uint64_t)status.st_size;
    return true;
}

static bool read_at(orr_tape *tape, uint64_t offset, void *to, size_t size, orr_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(handle_of(tape), (char *)to + done, size - done, (off_t)(offset + done));
        if (count == 0) return orr_fail(error, ORR_SYSTEM_ERROR, "cannot read it: it has shrunk");
        if (count < 0 && errno != EINTR) return cannot("read", error);
        if (count > 0) done += (size_t)count;
    }
    return true;
}

static bool trim(orr_tape *tape, uint64_t size, orr_error *error) {
    return ftruncate(handle_of(tape), (off_t)size) == 0 || cannot("write", error);
}

static bool append(orr_tape *tape, uint64_t offset, orr_bytes bytes, orr_error *error) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = pwrite(handle_of(tape), bytes.data + done, bytes.size - done, (off_t)(offset + done));
        if (count >= 0) done += (size_t)count;
        if (count >= 0 || errno == EINTR) continue;
        cannot("write", error);
        trim(tape, offset, NULL);
        return false;
    }
    return true;
}

static void start_sync(orr_tape *tape) {
    sync_file_range(handle_of(tape), 0, 0, SYNC_FILE_RANGE_WRITE);
}

static bool sync_all(orr_tape *tape, orr_error *error) {
    return fdatasync(handle_of(tape)) == 0 || cannot("write", error);
}

static const struct flock WHOLE_FILE = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

static bool is_live(orr_tape *tape) {
    struct flock found = WHOLE_FILE;
    return fcntl(handle_of(tape), F_OFD_GETLK, &found) == 0 && found.l_type != F_UNLCK;
}

static void close_file(orr_tape *tape) {
    close(handle_of(tape));
    orr_free(tape);
}

static const orr_tape_type file_type = {measure,    read_at,  append,  trim,
                                        start_sync, sync_all, is_live, close_file};

static int open_handle(const char *path, orr_tape_use use, orr_error *error) {
    static const int modes[] = {[ORR_TAPE_READ] = O_RDONLY,
                                [ORR_TAPE_CREATE] = O_RDWR | O_CREAT | O_EXCL,
                                [ORR_TAPE_CONTINUE] = O_RDWR};
    // Opening a pipe would wait for its other end, or take that end from the reader it was meant for.
    struct stat status;
    if (use != ORR_TAPE_CREATE && stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        orr_fail(error, ORR_INVALID, "this is not a plain file; expected a recording, .orr");
        return -1;
    }
    int handle = open(path, modes[use] | O_CLOEXEC, 0666);
    if (handle < 0 && errno == EEXIST)
        orr_fail(error, ORR_CONFLICT,
                 "this file exists, and a recording never replaces one; expected a new name");
    else if (handle < 0)
        cannot(use == ORR_TAPE_READ ? "read" : "write", error);
    return handle;
}

// A file system that has no locks can still record.
static bool take_lock(int handle, orr_error *error) {
    struct flock wanted = WHOLE_FILE;
    return fcntl(handle, F_OFD_SETLK, &wanted) == 0 || (errno != EAGAIN && errno != EACCES) ||
           orr_fail(error, ORR_CONFLICT, "another process is writing it");
}

orr_tape *orr_tape_open_file(const char *path, orr_tape_use use, orr_error *error) {
    int handle = open_handle(path, use, error);
    if (handle < 0) return NULL;
    if (use != ORR_TAPE_READ && !take_lock(handle, error)) {
        close(handle);
        return NULL;
    }
    size_t size = strlen(path) + 1;
    file_tape *file = orr_alloc(sizeof *file + size);
    file->tape = (orr_tape){&file_type, memcpy(file->path, path, size)};
    file->handle = handle;
    return &file->tape;
}
