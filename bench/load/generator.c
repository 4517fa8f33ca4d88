// The parts of the load benchmark that must cost almost nothing. bench/load/run.py drives them.
//
//     generator watch PORT          Each line of input is bytes in hex. It opens a connection, sends them,
//     and
//                                   counts the messages that come. An empty line prints the counts.
//     generator bare BYTES RATE     Listens, and does nothing but write so many bytes to each WebSocket.
//     generator steps PORT SECONDS  Sends the first line of input, and then the second over and over,
//                                   each time waiting for two frames. Prints the round trips a second.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <ctype.h>
#include <err.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

enum { MAX_CLIENTS = 20000, MAX_LINE = 4096, MAX_EVENTS = 1024, NS_A_SECOND = 1000000000 };

typedef struct client {
    int socket;
    bool websocket, in_http, closed;
    uint32_t last_four; // bytes of the HTTP response
    uint8_t header[10], header_size;
    uint64_t left, messages, bytes;
} client;

static client clients[MAX_CLIENTS];
static size_t client_count;

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_A_SECOND + (uint64_t)now.tv_nsec;
}

static struct sockaddr_in loopback(long port) {
    return (struct sockaddr_in){AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
}

static void send_all(int socket, const void *data, size_t size) {
    if (send(socket, data, size, MSG_NOSIGNAL) != (ssize_t)size) err(1, "send");
}

static void send_at_once(int socket) {
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

// Ends the program at the end of input.
static size_t read_hex_line(uint8_t bytes[MAX_LINE]) {
    char line[2 * MAX_LINE];
    if (!fgets(line, sizeof line, stdin)) exit(0);
    size_t size = 0;
    for (const char *at = line; isxdigit((unsigned char)*at); at += 2)
        bytes[size++] = (uint8_t)strtol((char[]){at[0], at[1], '\0'}, NULL, 16);
    return size;
}

static client *dial(long port, const uint8_t *opening, size_t size) {
    if (client_count == MAX_CLIENTS) errx(1, "too many clients");
    client *self = &clients[client_count++];
    struct sockaddr_in to = loopback(port);
    self->socket = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(self->socket, (struct sockaddr *)&to, sizeof to) != 0) err(1, "connect");
    send_at_once(self->socket);
    send_all(self->socket, opening, size);
    self->websocket = self->in_http = size > 0 && opening[0] == 'G';
    return self;
}

static void take_header_byte(client *self, uint8_t byte) {
    self->header[self->header_size++] = byte;
    size_t start = 0, end = 4;
    if (self->websocket) {
        uint8_t code = self->header_size > 1 ? self->header[1] : 0;
        start = code < 126 ? 1 : 2;
        end = code < 126 ? 2 : code == 126 ? 4 : 10;
    }
    if (self->header_size < end) return;
    for (size_t i = start; i < end; i++) self->left = self->left << 8U | self->header[i];
    self->header_size = 0;
    self->messages += self->left == 0;
}

static void receive(client *self) {
    static uint8_t data[256 << 10];
    ssize_t size = recv(self->socket, data, sizeof data, 0);
    if ((self->closed = size <= 0)) close(self->socket);
    for (ssize_t at = 0; at < size;) {
        if (self->in_http) {
            self->last_four = self->last_four << 8U | data[at++];
            self->in_http = self->last_four != 0x0d0a0d0a;
        } else if (self->left == 0) {
            take_header_byte(self, data[at++]);
        } else {
            uint64_t taken = self->left < (uint64_t)(size - at) ? self->left : (uint64_t)(size - at);
            at += (ssize_t)taken;
            self->left -= taken;
            self->messages += self->left == 0;
        }
    }
    if (size > 0) self->bytes += (uint64_t)size;
}

// Those since the last time.
static void print_counts(void) {
    unsigned long long messages = 0, bytes = 0, fewest = UINT64_MAX, closed = 0;
    for (client *each = clients; each < clients + client_count; each++) {
        messages += each->messages;
        bytes += each->bytes;
        closed += each->closed;
        if (each->messages < fewest) fewest = each->messages;
        each->messages = each->bytes = 0;
    }
    printf("{\"messages\": %llu, \"bytes\": %llu, \"fewest\": %llu, \"closed\": %llu}\n", messages, bytes,
           fewest, closed);
}

// It looks every few milliseconds rather than sleeping on the sockets. Else the server's writes would pay
// for waking it, which they do not for a client on another machine.
static void watch(long port) {
    int poll = epoll_create1(0);
    epoll_ctl(poll, EPOLL_CTL_ADD, STDIN_FILENO, &(struct epoll_event){EPOLLIN, {NULL}});
    for (;;) {
        struct epoll_event events[MAX_EVENTS];
        int count = epoll_wait(poll, events, MAX_EVENTS, 0);
        if (count == 0) usleep(2000);
        for (int i = 0; i < count; i++) {
            if (events[i].data.ptr) {
                receive(events[i].data.ptr);
                continue;
            }
            uint8_t opening[MAX_LINE];
            size_t size = read_hex_line(opening);
            client *added = size ? dial(port, opening, size) : NULL;
            if (added)
                epoll_ctl(poll, EPOLL_CTL_ADD, added->socket, &(struct epoll_event){EPOLLIN, {added}});
            else
                print_counts();
        }
    }
}

static void bare(long size, long rate) {
    static uint8_t frame[UINT16_MAX] = {0x82, 126};
    if (size < 4 || size > UINT16_MAX || rate < 1) errx(2, "expected 4 to 65535 bytes, and a rate");
    memcpy(frame + 2, &(uint16_t){htons((uint16_t)(size - 4))}, 2);
    struct sockaddr_in local = loopback(0);
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (bind(listener, (struct sockaddr *)&local, sizeof local) != 0 || listen(listener, SOMAXCONN) != 0)
        err(1, "listen");
    getsockname(listener, (struct sockaddr *)&local, &(socklen_t){sizeof local});
    printf("listening on 127.0.0.1:%u\n", ntohs(local.sin_port));
    for (uint64_t due_ns = now_ns();; due_ns += NS_A_SECOND / (uint64_t)rate) {
        struct timespec due = {(time_t)(due_ns / NS_A_SECOND), (long)(due_ns % NS_A_SECOND)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        for (int caller; client_count < MAX_CLIENTS && (caller = accept(listener, NULL, NULL)) >= 0;) {
            static const char upgrade[] = "HTTP/1.1 101 Switching Protocols\r\n\r\n";
            send_at_once(caller);
            send_all(clients[client_count++].socket = caller, upgrade, sizeof upgrade - 1);
        }
        for (size_t i = 0; i < client_count; i++) send(clients[i].socket, frame, (size_t)size, MSG_NOSIGNAL);
    }
}

static void await_messages(client *self, uint64_t count) {
    while (self->messages < count && !self->closed) receive(self);
    if (self->closed) errx(1, "the server closed the connection");
}

static void steps(long port, long seconds) {
    uint8_t message[MAX_LINE];
    size_t size = read_hex_line(message);
    client *self = dial(port, message, size);
    await_messages(self, 1);
    size = read_hex_line(message);
    uint64_t trips = 0, start_ns = now_ns();
    while (now_ns() - start_ns < (uint64_t)seconds * NS_A_SECOND) {
        send_all(self->socket, message, size);
        await_messages(self, 1 + 2 * ++trips);
    }
    printf("{\"trips\": %llu, \"seconds\": %f}\n", (unsigned long long)trips,
           (double)(now_ns() - start_ns) / NS_A_SECOND);
}

int main(int count, char **words) {
    // No input may wait in a buffer where epoll would miss it.
    setvbuf(stdin, NULL, _IONBF, 0);
    setvbuf(stdout, NULL, _IOLBF, 0);
    long first = count > 2 ? strtol(words[2], NULL, 10) : 0,
         second = count > 3 ? strtol(words[3], NULL, 10) : 0;
    if (count == 3 && strcmp(words[1], "watch") == 0)
        watch(first);
    else if (count == 4 && strcmp(words[1], "bare") == 0)
        bare(first, second);
    else if (count == 4 && strcmp(words[1], "steps") == 0)
        steps(first, second);
    else
        errx(2, "usage: generator watch PORT | bare BYTES RATE | steps PORT SECONDS");
    return 0;
}
