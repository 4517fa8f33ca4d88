// Settings from flags, variables and a config file; the log; and what the machine around the daemon says.
#include "server/cpus.h"
#include "server/net/health.h"
#include "server/net/listener.h"
#include "server/net/log.h"
#include "server/output.h"
#include "tests/support/program.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

PROGRAM_SUITE(settings);

static const char *given;

static exit_status note_what_was_given(const void *options, const char *const *operands) {
    const listener_options *got = options;
    given = text_of("%s %s %u %d %s %s", operands[0] ? operands[0] : "-", got->listen, got->max_clients,
                    got->require_tls, got->www ? got->www : "-", got->allow_origin ? got->allow_origin : "-");
    return EXIT_DONE;
}

// What goes to stderr between these two calls.
static int capture_stderr(void) {
    int before = dup(STDERR_FILENO);
    dup2(open(scratch_path("said"), O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO);
    return before;
}

static const char *captured(int before) {
    dup2(before, STDERR_FILENO);
    return (const char *)file_bytes(scratch_path("said")).data;
}

// What a configurable subcommand says, and then what it is given.
static const char *outcome_of(const char *const *arguments) {
    const subcommand probe = {"probe",
                              "[SCENE]",
                              .groups = FLAG_GROUPS({listener_flags}),
                              .options_size = sizeof(listener_options),
                              .configurable = true,
                              .run = note_what_was_given};
    given = "refused";
    int before = capture_stderr();
    run_command_line((const subcommand *[]){&probe, NULL}, (char **)arguments);
    return text_of("%s%s", captured(before), given);
}

static const char *outcome_of_config(const char *text) {
    return outcome_of(ARGUMENTS("probe", "--config", scratch_file("c.json", text)));
}

Test(settings, a_flag_beats_a_variable_which_beats_the_file_which_beats_the_default) {
    cr_expect_str_eq(outcome_of(ARGUMENTS("probe")), "- 127.0.0.1:7700 10000 0 - -");
    setenv("ORRERY_CONFIG",
           scratch_file("c.json",
                        "{'scene': 'maze', 'listen': 'file:1', 'max_clients': 1, 'require_tls': true}"),
           1);
    cr_expect_str_eq(outcome_of(ARGUMENTS("probe")), "maze file:1 1 1 - -");
    setenv("ORRERY_SCENE", "race", 1);
    setenv("ORRERY_MAX_CLIENTS", "2", 1);
    setenv("ORRERY_REQUIRE_TLS", "False", 1);
    setenv("ORRERY_LISTEN", "", 1);
    cr_expect_str_eq(outcome_of(ARGUMENTS("probe")), "race file:1 2 0 - -");
    cr_expect_str_eq(outcome_of(ARGUMENTS("probe", "flock", "--max-clients=3", "--require-tls")),
                     "flock file:1 3 1 - -");
}

Test(settings, a_config_file_has_comments_lists_and_paths_from_its_own_folder) {
    cr_expect_str_eq(
        outcome_of_config("\xef\xbb\xbf// Ours.\r\n{'scene': 'a.json', 'www': 'site', 'listen': null,\r\n"
                          "'allow-origin': ['http://a', 'http://b'],}"),
        text_of("%s 127.0.0.1:7700 10000 0 %s http://a,http://b", scratch_path("a.json"),
                scratch_path("site")));
}

Test(settings, a_bad_one_is_refused_by_the_name_that_it_was_given_under) {
    const char *const cases[][2] = {
        {"{\n 'max_client': 1}",
         "c.json:2:2: unknown setting 'max_client'; the nearest known one is 'max_clients'"},
        {"{'max_clients': 0}", "c.json:1:17: 'max_clients' is 0; expected a whole number"},
        {"{'max_clients': 1, 'max-clients': 1}", "'max_clients' is given twice"},
        {"{'allow_origin': ['http://a', 7]}", "'allow_origin' is 7"},
        {"{'www': ''}", "'www' is empty"},
        {"{'scene': 1}", "'scene' is 1"},
        {"{'scene': ''}", "'scene' is empty"},
        {"{'config': 'c.json'}", "cannot name another"},
        {"[]", "expected a map of settings"},
        {"listen = 1", "c.json:1:1: "}};
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        const char *outcome = outcome_of_config(cases[i][0]);
        expect_text(outcome, double_quoted(cases[i][1]));
        expect_text(outcome, "\nrefused");
    }
    expect_text(outcome_of(ARGUMENTS("probe", "--config", scratch_path("none"))), "none: cannot read it");
    setenv("ORRERY_REQUIRE_TLS", "perhaps", 1);
    expect_text(outcome_of(ARGUMENTS("probe")),
                "\"ORRERY_REQUIRE_TLS\" is \"perhaps\"; expected true or false");
}

Test(settings, a_slip_in_a_variable_is_noted_and_those_of_kubernetes_are_not) {
    setenv("ORRERY_PORT", "tcp://10.0.0.1:7700", 1);
    setenv("ORRERY_LISTN", "secret", 1);
    cr_expect_str_eq(outcome_of(ARGUMENTS("probe")),
                     "orrery probe: note: ORRERY_LISTN is not a setting; the nearest is ORRERY_LISTEN\n"
                     "- 127.0.0.1:7700 10000 0 - -");
}

Test(settings, the_listeners_own_are_checked_before_it_listens) {
    const struct {
        listener_options options;
        const char *words;
    } cases[] = {{{.listen = "7700"}, "'--listen': '7700' is not an address"},
                 {{.listen = "0.0.0.0:0"}, "0.0.0.0:0 is beyond loopback, and that is that"},
                 {{.www = scratch_file("file", "")}, "'--www': cannot open the folder"},
                 {{.allow_origin = "game.example"}, "'--allow-origin' has 'game.example'"},
                 {{.allow_origin = "https://game.example/play"}, "'--allow-origin' has"},
                 {{.require_tls = true}, "'--require-tls' needs a certificate"},
                 {{.tls_cert = scratch_path("none")}, "'--tls-cert': cannot read"},
                 {{.tls_cert = scratch_path("file")}, "'--tls-cert': cannot use"}};
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        orr_error error = {0};
        cr_assert_null(listener_open(
            NULL, &(listener_setup){&cases[i].options, .loopback_only = "that is that"}, &error));
        expect_text(error.message, double_quoted(cases[i].words));
    }
}

static const char *logged(log_format format) {
    log_start(&(log_options){LEVEL_INFO, format});
    int before = capture_stderr();
    log_debug("too slight");
    log_warning("joined", LOG_TEXT("player", "a\" b=\n\x1b\xff"), LOG_TEXT("team", NULL),
                LOG_NUMBER("tick", 7));
    return captured(before);
}

Test(settings, a_users_text_stays_inside_its_field_of_the_log) {
    cr_expect_str_eq(strchr(logged(LOG_AS_TEXT), ' '),
                     " warning: joined player=\"a\\\" b=\\\\x0a\\\\x1b\\\\xff\" tick=7\n");
    const orr_value *entry = from_json(logged(LOG_AS_JSON));
    cr_expect_str_eq(value_at(entry, "player")->text, "a\" b=\\x0a\\x1b\\xff");
    cr_expect_eq(strlen(value_at(entry, "time")->text), strlen("2001-02-03T04:05:06.789Z"));
    expect_json(entry, "tick", "7");
    int before = capture_stderr();
    refuse(&(orr_error){.message = "no"});
    expect_json(from_json(captured(before)), "level", "'error'");
}

static void put_file(const char *path, const char *text) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(scratch_path(text_of("%.*s", (int)(slash - path), path)), 0700);
    scratch_file(path, text);
}

Test(settings, the_tightest_cgroup_quota_bounds_the_cpus) {
    const char *root = scratch_path("");
    cr_expect_eq(cgroup_cpus(root), UINT32_MAX);
    put_file("proc/self/cgroup", "0::/pod/app\n");
    put_file("sys/fs/cgroup/pod/app/cpu.max", "max 100000\n");
    cr_expect_eq(cgroup_cpus(root), UINT32_MAX);
    put_file("sys/fs/cgroup/pod/app/cpu.max", "800000 100000\n");
    put_file("sys/fs/cgroup/pod/cpu.max", "175000 50000\n");
    cr_expect_eq(cgroup_cpus(root), 3);
    put_file("sys/fs/cgroup/cpu.max", "25000 100000\n");
    cr_expect_eq(cgroup_cpus(root), 1);
    put_file("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/unseen\n");
    put_file("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    put_file("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    cr_expect_eq(cgroup_cpus(root), UINT32_MAX);
    put_file("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
    cr_expect_eq(cgroup_cpus(root), 2);
}

static const char *always_stuck(void *user) {
    (void)user;
    return "stuck";
}

Test(settings, systemd_hears_of_readiness_and_its_watchdog_is_fed_only_while_all_is_well) {
    int systemd = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    struct sockaddr_un at = {AF_UNIX};
    cr_assert_eq(bind(systemd, (struct sockaddr *)&at, sizeof at.sun_family), 0); // picks an abstract name
    getsockname(systemd, (struct sockaddr *)&at, &(socklen_t){sizeof at});
    setenv("NOTIFY_SOCKET", text_of("@%s", at.sun_path + 1), 1);
    setenv("WATCHDOG_USEC", "4000000", 1);
    health_set(HEALTH_READY);
    for (uint64_t now_ms = 10000; now_ms < 12000; now_ms += 100) health_feed_watchdog(now_ms);
    health_watch(always_stuck, NULL);
    health_feed_watchdog(20000);
    health_set(HEALTH_STOPPING);
    char heard[100] = "";
    for (size_t size = 0; recv(systemd, heard + size, sizeof heard - 2 - size, 0) > 0; heard[size++] = ' ')
        size = strlen(heard);
    cr_expect_str_eq(heard, "READY=1 WATCHDOG=1 WATCHDOG=1 STOPPING=1 ");
}
