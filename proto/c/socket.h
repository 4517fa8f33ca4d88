// A TCP connection that never blocks, and a steady clock: all that differs between POSIX and Windows.
#pragma once

#include "orrery/common.h"

// Start from {0}.
typedef struct orr_socket {
    intptr_t handle;
    bool open, connected;
    struct addrinfo *addresses, *untried;
} orr_socket;

// Seconds since some moment. It never goes back.
double orr_steady_time_s(void);

// Starts to connect. Looking up a host's name is the one thing here that blocks.
bool orr_socket_dial(orr_socket *socket, const char *host, const char *port, orr_error *error);
// Carries on connecting, through each of the host's addresses. False once all have failed.
bool orr_socket_finish_dial(orr_socket *socket, orr_error *error);
void orr_socket_close(orr_socket *socket);

// Returns once there is something to read or, if asked, room to write. A closed socket only lets time pass.
void orr_socket_wait(const orr_socket *socket, bool to_write, double wait_s);

// Each gives the bytes that it moved, which may be none, or -1 when the connection is over.
ptrdiff_t orr_socket_read(orr_socket *socket, uint8_t *to, size_t room, orr_error *error);
ptrdiff_t orr_socket_write(orr_socket *socket, orr_bytes bytes, orr_error *error);
