// What is at each path.
#include "server/net/site.h"

#include "base/error.h"
#include "base/hash.h"
#include "server/embedded.h"
#include "server/net/health.h"
#include "server/net/metrics.h"
#include "server/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

extern const embedded_file viewer_files[];

void site_say(http_response *response, int status, const char *line) {
    response->status = status;
    append_text(&response->body, "%s\n", line);
}

static void answer_probe(http_response *response, const char *trouble) {
    if (trouble) site_say(response, 503, trouble);
    health_write_warnings(&response->body);
    if (response->body.size == 0) site_say(response, 200, "ok");
}

static void answer_health(void *user, const http_request *request, http_response *response) {
    (void)user, (void)request;
    answer_probe(response, health_why_unwell());
}

static void answer_readiness(void *user, const http_request *request, http_response *response) {
    (void)user, (void)request;
    answer_probe(response, health_why_unready());
}

static void answer_metrics(void *user, const http_request *request, http_response *response) {
    (void)user, (void)request;
    response->type = "text/plain; version=0.0.4; charset=utf-8";
    metrics_write(&response->body);
}

static const http_route operators_routes[] = {
    {"/healthz", answer_health}, {"/readyz", answer_readiness}, {"/metrics", answer_metrics}, {0}};

static const http_route *find_route(const http_route *routes, const char *path) {
    for (; routes && routes->path; routes++) {
        size_t length = strlen(routes->path);
        if (strncmp(path, routes->path, length) == 0 && (!path[length] || path[length - 1] == '/'))
            return routes;
    }
    return NULL;
}

bool site_is_for_operators(const char *path) {
    return find_route(operators_routes, path) != NULL;
}

static const char *type_of(const char *name) {
#define TEXT(kind) "text/" kind "; charset=utf-8"
    static const struct {
        const char *ending, *type;
    } types[] = {{".html", TEXT("html")},       {".htm", TEXT("html")},
                 {".js", TEXT("javascript")},   {".mjs", TEXT("javascript")},
                 {".css", TEXT("css")},         {".txt", TEXT("plain")},
                 {".md", TEXT("plain")},        {".glsl", TEXT("plain")},
                 {".obj", TEXT("plain")},       {".json", "application/json"},
                 {".map", "application/json"},  {".wasm", "application/wasm"},
                 {".xml", "application/xml"},   {".webmanifest", "application/manifest+json"},
                 {".png", "image/png"},         {".jpg", "image/jpeg"},
                 {".jpeg", "image/jpeg"},       {".gif", "image/gif"},
                 {".webp", "image/webp"},       {".avif", "image/avif"},
                 {".svg", "image/svg+xml"},     {".ico", "image/x-icon"},
                 {".woff", "font/woff"},        {".woff2", "font/woff2"},
                 {".ttf", "font/ttf"},          {".mp3", "audio/mpeg"},
                 {".ogg", "audio/ogg"},         {".wav", "audio/wav"},
                 {".mp4", "video/mp4"},         {".webm", "video/webm"},
                 {".glb", "model/gltf-binary"}, {".gltf", "model/gltf+json"}};
#undef TEXT
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < ORR_COUNT_OF(types); i++)
        if (strcasecmp(ending, types[i].ending) == 0) return types[i].type;
    return "application/octet-stream";
}

// An import map cannot be a file of its own, so the policy names it by its hash.
static void allow_import_map(orr_buffer *headers, const char *page) {
    static const char tag[] = "<script type=\"importmap\">";
    const char *start = strstr(page, tag), *end = start ? strstr(start, "</script>") : NULL;
    if (!end) return;
    start += strlen(tag);
    uint8_t digest[SHA256_DIGEST_LENGTH], text[48];
    if (!SHA256((const uint8_t *)start, (size_t)(end - start), digest)) return;
    EVP_EncodeBlock(text, digest, sizeof digest);
    append_text(headers, " 'sha256-%s'", text);
}

static bool find_viewer_file(const char *name, const char *sources, site_answer *answer) {
    const embedded_file *file = embedded_find(viewer_files, *name ? name : "index.html");
    if (!file) return false;
    answer->response.type = type_of(file->name);
    orr_buffer_append(&answer->response.body, file->bytes, file->size);
    snprintf(answer->etag, sizeof answer->etag, "\"%016" PRIx64 "\"",
             orr_hash_bytes(file->bytes, file->size, 0));
    append_text(
        &answer->headers,
        "Referrer-Policy: no-referrer\r\nContent-Security-Policy: default-src 'none'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'self'; connect-src 'self'%s; font-src 'self'; "
        "img-src 'self' data: blob:; style-src 'self'; worker-src 'self'; script-src 'self'",
        sources ? sources : "");
    if (!*name || strcmp(name, "index.html") == 0) allow_import_map(&answer->headers, file->bytes);
    append_text(&answer->headers, "\r\n");
    return true;
}

// Gives the real path, unless that lies outside the folder or has a hidden part, as .git and .env are. The
// folder is resolved each time, so that it may be a link that a deploy moves.
static bool resolve_within(const char *folder, const char *path, char real[PATH_MAX]) {
    char root[PATH_MAX], joined[PATH_MAX];
    if (strstr(path, "/.") || !realpath(folder, root)) return false;
    const char *index = path[strlen(path) - 1] == '/' ? "index.html" : "";
    if (snprintf(joined, sizeof joined, "%s%s%s", root, path, index) >= (int)sizeof joined) return false;
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    return realpath(joined, real) && strncmp(real, root, length) == 0 && real[length] == '/';
}

static bool find_www_file(const char *folder, const char *path, site_answer *answer) {
    char real[PATH_MAX];
    struct stat facts;
    if (!resolve_within(folder, path, real) || stat(real, &facts) != 0) return false;
    bool is_index = path[strlen(path) - 1] == '/';
    answer->needs_slash = S_ISDIR(facts.st_mode) && !is_index;
    if (!S_ISREG(facts.st_mode)) return answer->needs_slash;
    if (facts.st_size > 0) answer->file = open(real, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (answer->file < 0) return false;
    answer->file_size = (uint64_t)facts.st_size;
    answer->response.type = type_of(is_index ? "index.html" : path);
    uint64_t version[] = {facts.st_ino, answer->file_size, (uint64_t)facts.st_ctim.tv_sec,
                          (uint64_t)facts.st_ctim.tv_nsec};
    snprintf(answer->etag, sizeof answer->etag, "\"%016" PRIx64 "\"",
             orr_hash_bytes(version, sizeof version, 0));
    return true;
}

static bool find_file(const listener_options *options, const char *path, site_answer *answer) {
    const char *www = options->www, *sources = options->viewer_sources;
    static const char viewer[] = "/viewer/";
    if (strncmp(path, viewer, strlen(viewer)) == 0)
        return find_viewer_file(path + strlen(viewer), sources, answer);
    if (strcmp(path, "/viewer") == 0) return answer->needs_slash = true;
    return www ? find_www_file(www, path, answer) : find_viewer_file(path + 1, sources, answer);
}

void site_look_up(const listener_setup *setup, const http_request *request, site_answer *answer) {
    const http_route *route = find_route(operators_routes, request->path);
    if (!route) route = find_route(setup->routes, request->path);
    if (route)
        route->answer(setup->user, request, &answer->response);
    else if (!find_file(setup->options, request->path, answer))
        site_say(&answer->response, 404, "there is nothing at this path");
}

bool check_site(const listener_options *options, orr_error *error) {
    if (!options->www) return true;
    int folder = open(options->www, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return orr_fail(error, ORR_NOT_FOUND, "\"--www\": cannot open the folder %s: %s", options->www,
                        strerror(errno));
    close(folder);
    return true;
}
