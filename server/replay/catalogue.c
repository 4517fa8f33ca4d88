// The recordings that a replay server offers.
#include "server/replay/catalogue.h"

#include "base/error.h"
#include "schema/text.h"

#include <sys/stat.h>

typedef struct catalogue_item {
    folder_file file;
    orr_summary summary;
    orr_error *fault; // or NULL
} item;

bool catalogue_open(catalogue *self, const char *path, orr_error *error) {
    struct stat status;
    self->path = path;
    self->is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    uv_mutex_init(&self->lock);
    if (self->is_folder) return folder_list(path, &self->listing, error);
    const char *slash = strrchr(path, '/');
    orr_escape(self->only_name.text, sizeof self->only_name.text, slash ? slash + 1 : path);
    return true;
}

static void free_item(item *each) {
    orr_summary_free(&each->summary);
    orr_free(each->fault);
    *each = (item){each->file};
}

void catalogue_close(catalogue *self) {
    for (uint32_t i = 0; i < self->items.count; i++) free_item(&self->items.items[i]);
    ORR_RELEASE_ARRAY(&self->items);
    folder_listing_free(&self->listing);
    uv_mutex_destroy(&self->lock);
}

const char *catalogue_find(const catalogue *self, const char *name, orr_arena *arena, orr_error *error) {
    if (!self->is_folder && strcmp(name, self->only_name.text) == 0) return self->path;
    const char *path = self->is_folder ? folder_find(self->path, name, arena) : NULL;
    if (!path)
        orr_fail(error, ORR_NOT_FOUND, "there is no recording %s; a \"list\" gives their names",
                 orr_quote(name).text);
    return path;
}

bool may_watch(const grant *granted, const char *name, const char *match) {
    return grant_covers(granted, name) || (match && grant_covers(granted, match));
}

static void update(item *each, const folder_file *file) {
    bool same =
        each->file.path && each->file.bytes == file->bytes && each->file.modified_s == file->modified_s;
    each->file = *file;
    if (same && file->bytes > 0 && !each->summary.live) return;
    if (!each->summary.live) free_item(each); // it may be another file by now
    orr_error error;
    if (orr_summarise(&each->summary, file->path, &error)) return;
    each->summary.live = false;
    // Clients need not see the server's folders.
    size_t place = ORR_MIN(strlen(file->path) + strlen(": "), strlen(error.message));
    each->fault = orr_alloc(sizeof error);
    orr_escape(each->fault->message, sizeof error.message, error.message + place);
}

static bool is_fit_for_the_wire(const char *name) {
    char shown[ORR_MAX_NAME_BYTES + 1];
    orr_escape(shown, sizeof shown, name);
    return strcmp(shown, name) == 0;
}

// Both the items and the files are in order of name.
static bool refresh(catalogue *self, orr_error *error) {
    folder_listing listing = {0};
    if (!self->is_folder)
        *ORR_APPEND(&listing.files) = (folder_file){self->path, self->only_name.text};
    else if (!folder_list(self->path, &listing, NULL))
        return orr_fail(error, ORR_SYSTEM_ERROR, "the folder of recordings cannot be read");
    ORR_ARRAY(item) fresh = {0};
    item *old = self->items.items;
    uint32_t at = 0;
    for (uint32_t i = 0; i < listing.files.count; i++) {
        const folder_file *file = &listing.files.items[i];
        if (!is_fit_for_the_wire(file->name)) continue;
        while (at < self->items.count && strcmp(old[at].file.name, file->name) < 0) free_item(&old[at++]);
        item *each = ORR_APPEND(&fresh);
        *each = at < self->items.count && strcmp(old[at].file.name, file->name) == 0 ? old[at++] : (item){0};
        update(each, file);
    }
    while (at < self->items.count) free_item(&old[at++]);
    ORR_ASSIGN(&self->items, &fresh);
    ORR_RELEASE_ARRAY(&fresh);
    folder_listing_free(&self->listing);
    self->listing = listing;
    return true;
}

static bool is_wanted(const item *each, const catalogue_query *query, const grant *granted) {
    const orr_record *about = &each->summary.about;
    if (!may_watch(granted, each->file.name, each->fault ? NULL : about->match)) return false;
    if (each->fault) return !query->player && !query->since && !query->until;
    return (!query->player || orr_seats_find(&each->summary.players, query->player)) &&
           (!query->since || strncmp(about->started, query->since, strlen(query->since)) >= 0) &&
           (!query->until || strncmp(about->started, query->until, strlen(query->until)) <= 0);
}

static int newest_first(const void *first, const void *second) {
    const item *a = *(const item *const *)first, *b = *(const item *const *)second;
    int order = strcmp(b->fault ? "" : b->summary.about.started, a->fault ? "" : a->summary.about.started);
    if (!order && !a->fault && !b->fault) order = ORR_COMPARE(b->summary.about.epoch, a->summary.about.epoch);
    return order ? order : strcmp(a->file.name, b->file.name);
}

static void write_summary_entries(const orr_summary *summary, orr_writer *writer) {
    const orr_record *about = &summary->about;
    orr_write_string(orr_key(writer, "recorded_match"), about->match);
    orr_write_string(orr_key(writer, "scene"), about->scene ? about->scene : about->match);
    orr_write_string(orr_key(writer, "started"), about->started);
    orr_write_number(orr_key(writer, "first_tick"), (double)about->tick);
    orr_write_number(orr_key(writer, "last_tick"), (double)summary->last_tick);
    orr_write_number(orr_key(writer, "tick_rate"), about->tick_rate);
    orr_open_list(orr_key(writer, "players"));
    for (uint32_t i = 0; i < summary->players.list.count; i++)
        orr_write_string(writer, summary->players.list.items[i].player);
    orr_close(writer);
    orr_write_bool(orr_key(writer, "live"), summary->live);
    orr_write_bool(orr_key(writer, "ended"), summary->finished);
    orr_write_string(orr_key(writer, "release"), about->release);
}

static void write_item(const item *each, orr_writer *writer) {
    orr_open_map(writer);
    orr_write_string(orr_key(writer, "match"), each->file.name);
    orr_write_number(orr_key(writer, "bytes"), (double)each->summary.bytes);
    if (each->fault)
        orr_write_string(orr_key(writer, "error"), each->fault->message);
    else
        write_summary_entries(&each->summary, writer);
    orr_close(writer);
}

bool catalogue_list(catalogue *self, const catalogue_query *query, const grant *granted, orr_writer *writer,
                    orr_error *error) {
    uv_mutex_lock(&self->lock);
    bool good = refresh(self, error);
    ORR_ARRAY(const item *) chosen = {0};
    for (uint32_t i = 0; i < self->items.count; i++)
        if (is_wanted(&self->items.items[i], query, granted)) *ORR_APPEND(&chosen) = &self->items.items[i];
    ORR_SORT(&chosen, newest_first);
    orr_open_list(orr_key(writer, "matches"));
    for (uint32_t i = query->offset; i < chosen.count && i - query->offset < query->limit; i++)
        write_item(chosen.items[i], writer);
    orr_close(writer);
    orr_write_number(orr_key(writer, "total"), chosen.count);
    uv_mutex_unlock(&self->lock);
    ORR_RELEASE_ARRAY(&chosen);
    return good;
}
