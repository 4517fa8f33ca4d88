// Messages as WebSocket frames (RFC 6455). wslay reads and unmasks the frames that come in. Those that go
// out are a header and then the shared bytes as they are, since a server does not mask.
#include "base/error.h"
#include "proto/messages.h"
#include "server/net/port.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <wslay/wslay.h>

enum { FINAL_BIT = 0x80, MAX_CONTROL_BYTES = 125, LENGTH_IN_2_BYTES = 126, LENGTH_IN_8_BYTES = 127 };

typedef struct websocket {
    wslay_frame_context_ptr frames;
    orr_bytes unread;   // by wslay, during websocket_take
    uint64_t frame_got; // of the payload of the frame in hand
    bool mid_frame, mid_message;
    orr_buffer message; // one that comes in parts
    uint8_t control[MAX_CONTROL_BYTES];
} websocket;

static void send_header(net_link *self, uint8_t opcode, size_t size) {
    uint8_t header[10] = {FINAL_BIT | opcode, (uint8_t)size};
    size_t length_bytes = size < LENGTH_IN_2_BYTES ? 0 : size <= UINT16_MAX ? 2 : 8;
    if (length_bytes) header[1] = length_bytes == 2 ? LENGTH_IN_2_BYTES : LENGTH_IN_8_BYTES;
    for (size_t i = 0; i < length_bytes; i++) header[2 + i] = (uint8_t)(size >> 8 * (length_bytes - 1 - i));
    connection_queue(self, (piece){{header, 2 + length_bytes}});
}

static void send_control(net_link *self, uint8_t opcode, const uint8_t *payload, size_t size) {
    send_header(self, opcode, size);
    connection_queue(self, (piece){{payload, size}});
}

void websocket_start_message(net_link *self, size_t size) {
    send_header(self, WSLAY_BINARY_FRAME, size);
}

void websocket_send_close(net_link *self, close_code code) {
    send_control(self, WSLAY_CONNECTION_CLOSE, (uint8_t[]){code >> 8U, code & 0xffU}, 2);
}

void websocket_send_ping(net_link *self) {
    send_header(self, WSLAY_PING, 0);
}

static void refuse_frame(net_link *self, const char *fault) {
    orr_error error;
    orr_fail(&error, ORR_PROTOCOL_ERROR, "%s", fault);
    link_drop(self, DROP_MALFORMED, &error);
}

// NULL if it has none.
static const char *fault_of(const websocket *self, const struct wslay_frame_iocb *frame) {
    if (!frame->mask) return "a WebSocket frame is not masked";
    if (frame->rsv) return "a WebSocket frame has a reserved bit set, and no extension was agreed";
    switch (frame->opcode) {
    case WSLAY_TEXT_FRAME: return "a WebSocket message is text; expected a binary one that holds msgpack";
    case WSLAY_BINARY_FRAME: return self->mid_message ? "a WebSocket message starts inside another" : NULL;
    case WSLAY_CONTINUATION_FRAME: return self->mid_message ? NULL : "a WebSocket frame continues no message";
    case WSLAY_CONNECTION_CLOSE: return frame->payload_length == 1 ? "a close frame has half a code" : NULL;
    case WSLAY_PING:
    case WSLAY_PONG: return NULL;
    default: return "a WebSocket frame has an unknown opcode";
    }
}

// A pong to a peer that does not read would only pile up, and the RFC lets some be skipped.
static void take_control(net_link *self, const struct wslay_frame_iocb *frame) {
    enum { PONGS_UP_TO_BYTES = 1 << 20 };
    if (frame->opcode == WSLAY_CONNECTION_CLOSE)
        link_close(self);
    else if (frame->opcode == WSLAY_PING && self->outbox.size < PONGS_UP_TO_BYTES)
        send_control(self, WSLAY_PONG, self->websocket->control, frame->payload_length);
}

static void take_data(net_link *self, const struct wslay_frame_iocb *part) {
    websocket *state = self->websocket;
    state->mid_message = state->mid_frame || !part->fin;
    if (!state->mid_message && state->message.size == 0) {
        link_deliver(self, (orr_bytes){part->data, part->data_length});
        return;
    }
    orr_buffer_append(&state->message, part->data, part->data_length);
    if (state->mid_message) return;
    link_deliver(self, orr_buffer_bytes(&state->message));
    orr_buffer_free(&state->message);
}

// wslay gives a frame in as many parts as it came in.
static void take_part(net_link *self, const struct wslay_frame_iocb *part) {
    websocket *state = self->websocket;
    bool control = wslay_is_ctrl_frame(part->opcode);
    if (!state->mid_frame) {
        const char *fault = fault_of(state, part);
        if (fault) refuse_frame(self, fault);
        if (fault || (!control && !link_accepts_size(self, state->message.size + part->payload_length)))
            return;
        state->frame_got = 0;
    }
    // wslay has refused a control frame that is too long.
    if (control) orr_copy(state->control + state->frame_got, part->data, part->data_length);
    state->frame_got += part->data_length;
    state->mid_frame = state->frame_got < part->payload_length;
    if (!control)
        take_data(self, part);
    else if (!state->mid_frame)
        take_control(self, part);
}

size_t websocket_take(net_link *self, orr_bytes in) {
    websocket *state = self->websocket;
    state->unread = in;
    while (takes_input(self)) {
        struct wslay_frame_iocb part = {0};
        ssize_t result = wslay_frame_recv(state->frames, &part);
        if (result >= 0)
            take_part(self, &part);
        else if (result != WSLAY_ERR_WANT_READ)
            refuse_frame(self, "a WebSocket frame is malformed");
        else if (state->unread.size == 0)
            break;
    }
    return in.size - state->unread.size;
}

static ssize_t give_input(uint8_t *into, size_t room, int flags, void *user) {
    (void)flags;
    orr_bytes *unread = &((websocket *)user)->unread;
    size_t size = ORR_MIN(room, unread->size);
    memcpy(into, unread->data, size);
    *unread = (orr_bytes){unread->data + size, unread->size - size};
    return (ssize_t)size;
}

void websocket_accept(net_link *self, const char key[WEBSOCKET_KEY_BYTES]) {
    char text[160];
    uint8_t digest[SHA_DIGEST_LENGTH] = {0}, proof[32];
    int size =
        snprintf(text, sizeof text, "%.*s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", WEBSOCKET_KEY_BYTES, key);
    // If OpenSSL is configured to have no SHA-1, the proof is wrong and the client gives up.
    SHA1((const uint8_t *)text, (size_t)size, digest);
    EVP_EncodeBlock(proof, digest, sizeof digest);
    size = snprintf(text, sizeof text,
                    "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                    "Sec-WebSocket-Accept: %s\r\n\r\n",
                    proof);
    connection_queue(self, (piece){{(const uint8_t *)text, (size_t)size}});
    self->kind = KIND_WEBSOCKET;
    self->websocket = orr_alloc(sizeof *self->websocket);
    struct wslay_frame_callbacks callbacks = {.recv_callback = give_input};
    if (wslay_frame_context_init(&self->websocket->frames, &callbacks, self->websocket) != 0) abort();
    connection_await_hello(self);
    link_open(self);
}

void websocket_free(websocket *self) {
    if (!self) return;
    wslay_frame_context_free(self->frames);
    orr_buffer_free(&self->message);
    orr_free(self);
}
