// Prints where a match's last body is, for ten snapshots. usage: watch [HOST:PORT]
#include <orrery/client.h>

#include <stdio.h>

int main(int count, char **arguments) {
    orr_error error;
    orr_client *client =
        orr_client_open(&(orr_client_options){.address = count > 1 ? arguments[1] : NULL}, &error);
    if (!client || !orr_client_join(client, 5)) {
        fprintf(stderr, "%s\n", client ? orr_client_state_of(client)->problem : error.message);
        orr_client_close(client);
        return 1;
    }
    const orr_value *message;
    while (orr_client_state_of(client)->snapshots < 10 && (message = orr_client_next(client, 5))) {
        orr_client_view world = orr_client_newest(client);
        if (!orr_is_type(message, "snapshot") || !world.count) continue;
        const orr_posed *body = orr_view_find(world, world.items[world.count - 1].id);
        printf("tick %.0f: body %.0f is at %.2f, %.2f, %.2f\n", world.tick, (double)body->id,
               body->position[0], body->position[1], body->position[2]);
    }
    orr_client_close(client);
    return 0;
}
