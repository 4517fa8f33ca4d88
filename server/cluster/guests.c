// The clients that other nodes relay here. Each gets one end of a socket pair, so that to the listener and
// the hub it is a client like any other, and the tunnel is joined to the other end.
#include "server/cluster/state.h"

#include <sys/socket.h>
#include <unistd.h>

// A slow client's snapshots should thin out, and not queue here.
enum { BUFFER_BYTES = 32 << 10 };

#define PASS(member, type) ORR_FIELD(#member, type, pass, member)

static const orr_field pass_fields[] = {
    {PASS(role, orr_word), .words = orr_role_names, .required = ORR_ALWAYS},
    {PASS(full_view, orr_bools)},
    {PASS(player, orr_label)},
    {PASS(team, orr_label)},
    {PASS(only_match, orr_label)},
    {PASS(token_id, orr_label)},
    {PASS(joins, orr_label)},
    {PASS(hops, orr_whole), ORR_RANGE(1, UINT32_MAX), .required = ORR_ALWAYS},
};

const orr_table pass_table = {"a pass", ORR_ROWS(pass, pass_fields), .skips_unknown_keys = true};

typedef struct guest {
    uv_pipe_t pipe;
    uv_shutdown_t farewell;
    tunnel *tunnel; // or NULL, once that is closed
} guest;

typedef struct delivery {
    uv_write_t request;
    char bytes[];
} delivery;

static void on_pipe_closed(uv_handle_t *pipe) {
    orr_free(pipe->data);
}

static void see_out(guest *self) {
    if (self->tunnel) tunnel_close(self->tunnel);
    self->tunnel = NULL;
    if (!uv_is_closing((uv_handle_t *)&self->pipe)) uv_close((uv_handle_t *)&self->pipe, on_pipe_closed);
}

static void lend_buffer(uv_handle_t *pipe, size_t wanted, uv_buf_t *lent) {
    (void)pipe, (void)wanted;
    static char bytes[2 * BUFFER_BYTES];
    *lent = uv_buf_init(bytes, sizeof bytes);
}

static void on_read(uv_stream_t *pipe, ssize_t size, const uv_buf_t *read) {
    guest *self = pipe->data;
    if (size < 0) see_out(self);
    if (size <= 0 || !self->tunnel) return;
    tunnel_write(self->tunnel, (orr_bytes){(const uint8_t *)read->base, (size_t)size});
    if (tunnel_is_full(self->tunnel)) uv_read_stop(pipe);
}

static void on_room(void *user) {
    uv_read_start((uv_stream_t *)&((guest *)user)->pipe, lend_buffer, on_read);
}

static void pace(const guest *self) {
    if (self->tunnel) tunnel_hold(self->tunnel, self->pipe.write_queue_size > BUFFER_BYTES);
}

static void on_written(uv_write_t *request, int status) {
    (void)status; // the reading finds that the other end has gone
    pace(request->handle->data);
    orr_free(request);
}

static void on_data(void *user, orr_bytes bytes) {
    guest *self = user;
    delivery *sent = orr_alloc(sizeof *sent + bytes.size);
    uv_buf_t copy = uv_buf_init(memcpy(sent->bytes, bytes.data, bytes.size), (unsigned)bytes.size);
    if (uv_write(&sent->request, (uv_stream_t *)&self->pipe, &copy, 1, on_written) != 0) orr_free(sent);
    pace(self);
}

// What a client sent before it left is still served.
static void on_closed(void *user, bool broken) {
    guest *self = user;
    self->tunnel = NULL;
    if (broken || uv_shutdown(&self->farewell, (uv_stream_t *)&self->pipe, NULL) != 0)
        see_out(self);
    else
        on_room(self);
}

static void vouch_for(client *admitted, const pass *given) {
    admitted->session.vouched = true;
    admitted->session.grant = (grant){given->role,
                                      given->full_view,
                                      label_of(given->player),
                                      label_of(given->team),
                                      label_of(given->only_match),
                                      label_of(given->token_id)};
    admitted->hops = given->hops;
    // The first node has chosen, for a hello that names no match.
    snprintf(admitted->joins, sizeof admitted->joins, "%s", given->joins ? given->joins : "");
}

void guest_arrive(void *user, tunnel *through, orr_bytes packed_pass) {
    static const tunnel_handlers handlers = {on_data, on_room, on_closed};
    cluster *owner = user;
    orr_arena arena = {0};
    pass given;
    int ends[2];
    if (orr_unpack_struct(&pass_table, &packed_pass, &arena, &given, NULL) &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) == 0) {
        setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &(int){BUFFER_BYTES}, sizeof(int));
        client *admitted = listener_adopt(owner->setup.port, ends[0]);
        if (admitted) vouch_for(admitted, &given);
        guest *self = orr_alloc(sizeof *self);
        uv_pipe_init(owner->hub->loop, &self->pipe, 0);
        uv_pipe_open(&self->pipe, ends[1]);
        self->pipe.data = self;
        self->tunnel = through;
        tunnel_set_handlers(through, &handlers, self);
        on_room(self);
    } else {
        tunnel_close(through);
    }
    orr_arena_free(&arena);
}
