// What every driver shares: its command line, its stopwatch, and the first figures of its result.
//
// usage: DRIVER SCENE TICKS THREADS [--commands FILE] [--until SHARE]
//
// It prints one JSON object and exits 0. It exits 3 if the job is not one for its engine (walkers for a
// rigid-body engine, or threads for one that has none), and 1, saying why on stderr, if it tried and failed.
#pragma once

#include <jansson.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <numeric>
#include <string>
#include <vector>

namespace peer {

enum Status { failed = 1, does_not_apply = 3 };

[[noreturn]] inline void fail(const char *why, int status = failed) {
    fprintf(stderr, "%s\n", why);
    exit(status);
}

struct Job {
    const char *scene = nullptr;
    int ticks = 0, threads = 0;
    const char *commands = nullptr; // rigid bodies: a file of impulses
    double until = 0;               // walkers: judge every tick, and stop once this share has arrived
};

inline Job read_job(int argc, char **argv) {
    const char *usage = "arguments: SCENE TICKS THREADS [--commands FILE] [--until SHARE]";
    if (argc < 4 || argc % 2) fail(usage);
    Job job{argv[1], atoi(argv[2]), atoi(argv[3])};
    if (job.ticks < 1 || job.threads < 1) fail(usage);
    for (int i = 4; i < argc; i += 2) {
        if (!strcmp(argv[i], "--commands"))
            job.commands = argv[i + 1];
        else if (!strcmp(argv[i], "--until"))
            job.until = atof(argv[i + 1]);
        else
            fail(usage);
    }
    return job;
}

inline void read_floats(json_t *object, const char *key, float *out, size_t count) {
    json_t *value = json_object_get(object, key);
    for (size_t i = 0; value && i < count; i++)
        out[i] = float(json_number_value(json_is_array(value) ? json_array_get(value, i) : value));
}

// Fills `head` and `items` by calling `parse(root, head, items)` in a child process, so that the JSON tree
// never counts towards the engine's peak memory.
template <class Head, class Item, class Parse>
void parse_apart(const char *path, Head &head, std::vector<Item> &items, Parse parse) {
    FILE *parcel = tmpfile();
    pid_t child = parcel ? fork() : -1;
    if (child < 0) fail("cannot start the parser");
    if (child == 0) {
        json_error_t error;
        json_t *root = json_load_file(path, 0, &error);
        if (!root) fail(error.text);
        parse(root, head, items);
        fwrite(items.data(), sizeof(Item), items.size(), parcel);
        fwrite(&head, sizeof head, 1, parcel);
        exit(0);
    }
    int status;
    if (waitpid(child, &status, 0) < 0 || !WIFEXITED(status)) fail("the parser crashed");
    if (status) exit(WEXITSTATUS(status));
    fseek(parcel, 0, SEEK_END);
    items.resize((ftell(parcel) - sizeof head) / sizeof(Item));
    rewind(parcel);
    if (fread(items.data(), sizeof(Item), items.size(), parcel) != items.size() ||
        fread(&head, sizeof head, 1, parcel) != 1)
        fail("cannot read what the parser wrote");
    fclose(parcel);
}

inline double now_ms() {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

template <class Work> double time_ms(Work work) {
    double start = now_ms();
    work();
    return now_ms() - start;
}

// `key` is VmRSS for the resident memory now, or VmHWM for its peak.
inline double memory_mib(const std::string &key) {
    double kib = 0;
    FILE *status = fopen("/proc/self/status", "r");
    if (!status) fail("cannot read the memory in use");
    for (char line[256]; fgets(line, sizeof line, status);) sscanf(line, (key + ": %lf").c_str(), &kib);
    fclose(status);
    return kib / 1024;
}

inline double mean(const std::vector<double> &all) {
    return all.empty() ? 0 : std::accumulate(all.begin(), all.end(), 0.0) / all.size();
}

// By nearest rank.
inline double quantile(std::vector<double> all, double share) {
    std::sort(all.begin(), all.end());
    return all.empty() ? 0 : all[size_t(std::ceil(share * all.size())) - 1];
}

inline void print_figure(const char *key, double value) {
    if (!std::isfinite(value)) fail((std::string(key) + " is not finite").c_str());
    printf(",\"%s\":%.7g", key, value);
}

// `about` gives the engine's name, version and settings.
inline void open_result(const std::string &about, double loaded_mib, const std::vector<double> &tick_ms) {
    printf("{\"about\":\"%s\"", about.c_str());
    print_figure("loaded_mib", loaded_mib);
    print_figure("rss_mib", memory_mib("VmHWM"));
    print_figure("ticks", tick_ms.size());
    print_figure("ms_mean", mean(tick_ms));
    print_figure("ms_p50", quantile(tick_ms, 0.5));
    print_figure("ms_p99", quantile(tick_ms, 0.99));
}

// Ends the process, since some engines take long to tear a world down.
[[noreturn]] inline void close_result() {
    puts("}");
    fflush(stdout);
    _exit(0);
}

} // namespace peer
