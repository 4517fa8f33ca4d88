// Reading a file on a stranger's word, without leaving a folder.
#pragma once

#include "orrery/common.h"

// As orr_read_file, for a path from `root`. It is ORR_FORBIDDEN if the path is absolute, if it leads out of
// the folder by ".." or by a link, or if it is not an ordinary file. No message tells anything of what is
// outside.
bool orr_read_file_within(const char *root, const char *path, orr_buffer *out, orr_error *error);
