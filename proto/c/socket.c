// TCP on POSIX sockets and on Winsock.
#include "proto/c/socket.h"

#include "base/error.h"
#include "base/memory.h"

#include <math.h>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>

#define FAULT(name) WSA##name
#define MSG_NOSIGNAL 0
#define last_fault WSAGetLastError
#define close closesocket
typedef SOCKET descriptor;

static bool start_sockets(void) {
    static bool started;
    WSADATA about;
    return started || (started = WSAStartup(MAKEWORD(2, 2), &about) == 0);
}

static descriptor open_unblocked(int family) {
    descriptor opened = socket(family, SOCK_STREAM, 0);
    if (opened != INVALID_SOCKET) ioctlsocket(opened, FIONBIO, &(u_long){1});
    return opened;
}

// WSAPoll misses a refused connection before Windows 10 2004. select reports it as an exception.
static bool is_ready(const orr_socket *socket, bool to_read, bool to_write, int wait_ms) {
    if (!socket->open) return Sleep((DWORD)wait_ms), false;
    fd_set reads = {to_read, {(SOCKET)socket->handle}}, writes = {to_write, {(SOCKET)socket->handle}};
    fd_set faults = {1, {(SOCKET)socket->handle}};
    return select(0, &reads, &writes, &faults, &(struct timeval){wait_ms / 1000, wait_ms % 1000 * 1000}) > 0;
}

double orr_steady_time_s(void) {
    LARGE_INTEGER count, per_second;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&per_second);
    return (double)count.QuadPart / (double)per_second.QuadPart;
}
#else
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

#define FAULT(name) name
#define INVALID_SOCKET (-1)
#define last_fault() errno
#define start_sockets() true
typedef int descriptor;

static descriptor open_unblocked(int family) {
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static bool is_ready(const orr_socket *socket, bool to_read, bool to_write, int wait_ms) {
    struct pollfd watched = {(int)socket->handle, (to_read ? POLLIN : 0) | (to_write ? POLLOUT : 0), 0};
    return poll(&watched, socket->open, wait_ms) > 0;
}

double orr_steady_time_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
#endif

enum { MOST_BYTES_A_CALL = 1 << 30, LONGEST_WAIT_MS = 60000 };

static bool is_not_yet(int fault) {
    return fault == FAULT(EWOULDBLOCK) || fault == FAULT(EINPROGRESS) || fault == FAULT(EINTR);
}

static bool explain(int fault, orr_error *error) {
    const char *words = NULL;
    switch (fault) {
    case FAULT(ECONNREFUSED):
        words = "nothing is listening there; is the daemon running, and on that port?";
        break;
    case FAULT(ETIMEDOUT): words = "the connection timed out"; break;
    case FAULT(ENETUNREACH):
    case FAULT(EHOSTUNREACH): words = "the network has no way to that host"; break;
    case FAULT(ECONNABORTED):
    case FAULT(ECONNRESET): words = "the connection was broken"; break;
    default: return orr_fail(error, ORR_SYSTEM_ERROR, "the connection failed with system error %d", fault);
    }
    return orr_fail(error, ORR_SYSTEM_ERROR, "%s", words);
}

static void close_handle(orr_socket *socket) {
    if (socket->open) close((descriptor)socket->handle);
    socket->open = socket->connected = false;
}

// `fault` is why the address before failed.
static bool try_next_address(orr_socket *socket, int fault, orr_error *error) {
    for (close_handle(socket); socket->untried; close_handle(socket)) {
        const struct addrinfo *address = socket->untried;
        socket->untried = address->ai_next;
        descriptor handle = open_unblocked(address->ai_family);
        socket->handle = (intptr_t)handle;
        socket->open = handle != INVALID_SOCKET;
        if (socket->open) {
            setsockopt(handle, IPPROTO_TCP, TCP_NODELAY, (const char *)&(int){1}, sizeof(int));
            if (connect(handle, address->ai_addr, (socklen_t)address->ai_addrlen) == 0) return true;
        }
        fault = last_fault();
        if (socket->open && is_not_yet(fault)) return true;
    }
    return explain(fault, error);
}

bool orr_socket_dial(orr_socket *socket, const char *host, const char *port, orr_error *error) {
    orr_socket_close(socket);
    if (!start_sockets()) return orr_fail(error, ORR_SYSTEM_ERROR, "the system has no sockets");
    if (getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &socket->addresses) != 0) {
        socket->addresses = NULL;
        return orr_fail(error, ORR_NOT_FOUND, "no host has that name");
    }
    socket->untried = socket->addresses;
    return try_next_address(socket, 0, error);
}

bool orr_socket_finish_dial(orr_socket *socket, orr_error *error) {
    if (!is_ready(socket, false, true, 0)) return true;
    int fault = 0;
    if (getsockopt((descriptor)socket->handle, SOL_SOCKET, SO_ERROR, (char *)&fault,
                   &(socklen_t){sizeof fault}))
        fault = last_fault();
    socket->connected = fault == 0;
    return socket->connected || try_next_address(socket, fault, error);
}

void orr_socket_close(orr_socket *socket) {
    close_handle(socket);
    if (socket->addresses) freeaddrinfo(socket->addresses);
    *socket = (orr_socket){0};
}

void orr_socket_wait(const orr_socket *socket, bool to_write, double wait_s) {
    int wait_ms = (int)ceil(fmin(fmax(wait_s * 1000, 0), LONGEST_WAIT_MS));
    is_ready(socket, socket->connected, to_write || !socket->connected, wait_ms);
}

static ptrdiff_t outcome(ptrdiff_t moved, orr_error *error) {
    if (moved >= 0) return moved;
    int fault = last_fault();
    if (is_not_yet(fault)) return 0;
    explain(fault, error);
    return -1;
}

ptrdiff_t orr_socket_read(orr_socket *socket, uint8_t *to, size_t room, orr_error *error) {
    ptrdiff_t got = recv((descriptor)socket->handle, (char *)to, ORR_MIN(room, MOST_BYTES_A_CALL), 0);
    if (got != 0) return outcome(got, error);
    orr_fail(error, ORR_ENDED, "the server closed the connection");
    return -1;
}

ptrdiff_t orr_socket_write(orr_socket *socket, orr_bytes bytes, orr_error *error) {
    size_t size = ORR_MIN(bytes.size, MOST_BYTES_A_CALL);
    return outcome(send((descriptor)socket->handle, (const char *)bytes.data, size, MSG_NOSIGNAL), error);
}
