// Tokens, and who is let in without one.
#include "server/daemon/gate.h"
#include "server/daemon/token.h"
#include "tests/support/client.h"

#include <signal.h>
#include <unistd.h>

PROGRAM_SUITE(tokens);

#define KEY "0123456789abcdef0123456789abcdef"

// Made with Python's hmac and base64 modules, by RFC 7515.
static const char *const FOREIGN[] = {
    ("eyJhbGciOiAiSFMyNTYifQ.eyJpc3MiOiJnYW1lIiwic3ViIjoiem_Dqz8_"
     "Pj4iLCJqdGkiOiIxIiwicm9sZSI6InBsYXllciIsInRlYW0iOiJyZWQiLCJuYmYiOjEwMCwiZXhwIjoyMDB9.dduAVAz7xB-Yz-"
     "1eH7C8ZUufQ9fpugPwfMjAQvYw6jE"),
    ("eyJhbGciOiAiSFMzODQifQ.eyJpc3MiOiJnYW1lIiwic3ViIjoiem_Dqz8_"
     "Pj4iLCJqdGkiOiIxIiwicm9sZSI6InBsYXllciIsInRlYW0iOiJyZWQiLCJuYmYiOjEwMCwiZXhwIjoyMDB9."
     "gEwbJXFF9PzUNcLAmauyjNr2R-rPQUByclicp5i2MI4Z9FKMW6XeOvnCs6WFy1NM"),
    ("eyJhbGciOiAiSFM1MTIifQ.eyJpc3MiOiJnYW1lIiwic3ViIjoiem_Dqz8_"
     "Pj4iLCJqdGkiOiIxIiwicm9sZSI6InBsYXllciIsInRlYW0iOiJyZWQiLCJuYmYiOjEwMCwiZXhwIjoyMDB9."
     "Mb0W66S3QGWwP23GUz6MITnsa2KGyqW88bdmHnNRW88g3XLuMc6kOcG8x3zyb-xDn2vb0XVpE5uZWhaNTgZdDg"),
};
static const char UNSIGNED[] = "eyJhbGciOiAibm9uZSJ9.eyJqdGkiOiIxIiwicm9sZSI6ImFkbWluIiwiZXhwIjoyMDB9.";
static const char MISLABELLED[] = "eyJhbGciOiAiUlMyNTYifQ.eyJqdGkiOiIxIiwicm9sZSI6ImFkbWluIiwiZXhwIjoyMDB9."
                                  "0T9nyAxQChgv3su7RfjPCGA7dVjqR1Y-VM90l95gdYk";
static const char ENDLESS[] =
    "eyJhbGciOiAiSFMyNTYifQ.eyJqdGkiOiIxIiwicm9sZSI6ImFkbWluIn0.8-G0KvrgEFctFotoH3XtKryJW4rB2j1pB2I0eMVMnFw";

static const char *verify(const char *token, double now_s, token_claims *claims) {
    orr_error error;
    if (token_verify(token, BYTES(KEY), now_s, claims, &(orr_reading){test_arena(), &error})) return "good";
    cr_expect_eq(error.status, ORR_UNAUTHORIZED);
    return text_of("%s", error.message);
}

Test(tokens, from_another_backend_are_good_between_their_times) {
    token_claims claims;
    for (size_t i = 0; i < ORR_COUNT_OF(FOREIGN); i++) {
        cr_assert_str_eq(verify(FOREIGN[i], 150, &claims), "good");
        cr_expect_str_eq(claims.player, "zoë?\?>>");
        cr_expect(claims.role == ORR_PLAYER && strcmp(claims.team, "red") == 0 && !claims.match);
    }
    expect_text(verify(FOREIGN[0], 99, &claims), "not valid for another 1 seconds");
    expect_text(verify(FOREIGN[0], 200, &claims), "expired");
    expect_text(verify(UNSIGNED, 150, &claims), "not signed");
    expect_text(verify(MISLABELLED, 150, &claims), "header");
    expect_text(verify(ENDLESS, 150, &claims), "\"exp\" is missing");
}

Test(tokens, that_are_changed_or_cut_anywhere_are_refused) {
    token_claims claims;
    for (size_t at = 0; FOREIGN[0][at]; at++) {
        char *changed = (char *)text_of("%s", FOREIGN[0]);
        changed[at] ^= 1;
        cr_assert_str_neq(verify(changed, 150, &claims), "good");
        changed[at] = 0;
        cr_assert_str_neq(verify(changed, 150, &claims), "good");
    }
}

Test(tokens, a_key_reads_the_same_however_an_editor_saved_it) {
    orr_buffer wide = {0}, key = {0};
    orr_buffer_append(&wide, "\xff\xfe", 2);
    for (const char *letter = KEY "\r\n"; *letter; letter++)
        orr_buffer_append(&wide, (char[]){*letter, 0}, 2);
    const orr_bytes files[] = {BYTES(KEY), BYTES("\xef\xbb\xbf" KEY "\r\n"), BYTES("\n " KEY "\n\n"),
                               keep_bytes(&wide)};
    for (size_t i = 0; i < ORR_COUNT_OF(files); i++) {
        cr_assert(token_read_key(scratch_bytes("key", files[i]), &key, NULL));
        cr_expect_str_eq((const char *)keep_bytes(&key).data, KEY);
    }
    expect_refusal(ARGUMENTS("serve", "--listen", "127.0.0.1:0", "--token-key", scratch_file("key", "short")),
                   "at least 32");
}

Test(tokens, with_none_a_client_is_trusted_only_as_far_as_the_flags_say) {
    const struct {
        bool keyed, local;
        remote_access remote;
        int most; // or -1
    } cases[] = {{false, true, NO_REMOTE, ORR_ADMIN},       {false, false, NO_REMOTE, -1},
                 {false, false, REMOTE_VIEWER, ORR_VIEWER}, {false, false, REMOTE_PLAYER, ORR_PLAYER},
                 {false, false, REMOTE_ADMIN, ORR_ADMIN},   {true, true, NO_REMOTE, -1},
                 {true, true, REMOTE_VIEWER, ORR_VIEWER}};
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        gate door = {{.token_key = cases[i].keyed ? "key" : NULL, .remote = cases[i].remote}};
        orr_reading reading = {test_arena()};
        grant granted;
        for (int role = ORR_VIEWER; role <= ORR_ADMIN; role++)
            cr_expect_eq(gate_admit(&door, &(orr_message){.role = role}, cases[i].local, &granted, &reading),
                         role <= cases[i].most, "case %zu, role %d", i, role);
        cr_expect_eq(gate_admit(&door, &(orr_message){.full_view = true}, cases[i].local, &granted, &reading),
                     cases[i].most == ORR_ADMIN);
        if (gate_admit(&door, &(orr_message){.team = "red"}, cases[i].local, &granted, &reading))
            cr_expect_eq(label_text(&granted.team) != NULL, cases[i].most >= ORR_PLAYER);
    }
}

#define TOKEN(...)                                                                                           \
    text_of("'token': %s", json_at(program_result(ARGUMENTS("token", "--json", "--token-key",                \
                                                            scratch_path("key"), __VA_ARGS__)),              \
                                   "token"))

static void expect_kept_out(test_daemon daemon, const char *keys, const char *code, const char *piece) {
    const orr_value *answer = NULL;
    int client = greet_daemon(daemon, keys, &answer);
    expect_error(answer, code, piece);
    cr_expect_null(next_message(client));
}

Test(tokens, decide_the_role_the_seat_and_the_match) {
    test_daemon daemon =
        start_daemon(ARGUMENTS("guards", "--lockstep", "--token-key", scratch_file("key", KEY)));
    expect_kept_out(daemon, "'role': 'viewer'", "unauthorized", "needs a \"token\"");
    int admin = greet_daemon(daemon, TOKEN("--role", "admin"), NULL);
    ask_well(admin, "'type': 'create', 'match': 'final', 'scene': 'guards'");

    const char *anns = TOKEN("--player", "ann", "--team", "red", "--match", "final");
    const orr_value *welcome = NULL;
    int ann = greet_daemon(daemon, anns, &welcome);
    cr_expect_str_eq(text_of("%s%s%s%s", json_at(welcome, "role"), json_at(welcome, "player"),
                             json_at(welcome, "team"), json_at(welcome, "match")),
                     "'player''ann''red''final'");
    cr_expect_eq(value_at(ask_well(ann, "'type': 'list'"), "matches")->count, 1);
    const char *const overreach[] = {"'role': 'admin'", "'player': 'bob'", "'team': 'blue'",
                                     "'match': 'guards'", "'full_view': true"};
    for (size_t i = 0; i < ORR_COUNT_OF(overreach); i++)
        expect_kept_out(daemon, text_of("%s, %s", anns, overreach[i]), "forbidden", "token");

    int referee = greet_daemon(daemon, TOKEN("--role", "admin", "--match", "final"), NULL);
    ask_well(referee, "'type': 'pause'");
    ask_in_vain(referee, "'type': 'end', 'match': 'guards'", "forbidden", "guards");
    ask_in_vain(referee, "'type': 'create', 'match': 'mine', 'scene': 'maze'", "forbidden", "mine");
    ask_in_vain(referee, "'type': 'revoke', 'id': 'x'", "forbidden", "one match");
    stop_daemon(daemon);
}

Test(tokens, once_revoked_stay_so_after_a_restart) {
    const char *const *arguments = ARGUMENTS("guards", "--lockstep", "--token-key", scratch_file("key", KEY),
                                             "--revoked", scratch_path("revoked"));
    const char *anns = TOKEN("--player", "ann", "--id", "t1"), *bobs = TOKEN("--player", "bob", "--id", "t2");
    const char *admins = TOKEN("--role", "admin");
    test_daemon daemon = start_daemon(arguments);
    int admin = greet_daemon(daemon, admins, NULL), ann = greet_daemon(daemon, anns, NULL);
    expect_json(ask_well(admin, "'type': 'revoke', 'id': 't1'"), "closed", "1");
    ask_well(admin, "'type': 'revoke', 'id': 't2', 'until': 1000");
    expect_dismissal(ann, "unauthorized");
    stop_daemon(daemon);
    daemon = start_daemon(arguments);
    expect_kept_out(daemon, anns, "unauthorized", "revoked");
    greet_daemon(daemon, bobs, NULL);
    stop_daemon(daemon);
}

Test(tokens, a_hang_up_brings_in_a_new_key_and_drops_nobody) {
    test_daemon daemon =
        start_daemon(ARGUMENTS("guards", "--lockstep", "--token-key", scratch_file("key", KEY)));
    const char *old = TOKEN("--role", "viewer");
    int viewer = greet_daemon(daemon, old, NULL);
    scratch_file("key", "another " KEY);
    const char *new = TOKEN("--role", "viewer");
    kill(daemon.process, SIGHUP);
    const orr_value *answer = NULL;
    do close(greet_daemon(daemon, new, &answer));
    while (value_at(answer, "code"));
    expect_kept_out(daemon, old, "unauthorized", "not signed");
    ask_well(viewer, "'type': 'ping'");
    stop_daemon(daemon);
}
