// Saved states whose rigs and meshes are not those of the world that restores them.
#include "tests/fuzz/fuzz.h"
#include "tests/rigs/support.h"

PROGRAM_SUITE(rig_state);

// Restores a state of the world into it, with the first mention of one name changed to another.
static bool restore_renamed(orr_world *world, const char *from, const char *to, orr_error *error) {
    orr_buffer saved = {0}, changed = {0};
    orr_world_save(world, ORR_SAVE_ALL, &saved);
    size_t at = 0;
    while (memcmp(saved.data + at, from, strlen(from)) != 0) at++;
    memcpy(saved.data + at, to, strlen(to));
    orr_bytes records;
    cr_assert(unseal_state(keep_bytes(&saved), &records));
    seal_state(records, &changed);
    return orr_world_restore(world, keep_bytes(&changed), error);
}

Test(rig_state, what_the_restoring_world_has_does_not_excuse_a_state_from_its_checks) {
    write_boxer("a.txt", (v3){1, 0, 0}, 0);
    write_boxer("b.txt", (v3){0, 1, 0}, 0);
    scratch_file("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    scratch_bytes("b.obj", file_bytes(scratch_path("a.obj")));
    orr_world *world = world_from("{'preload': {'meshes': ['a.obj', 'b.obj']},"
                                  "'animations': {'wave': {'frames': ['a.txt', 'b.txt'], 'seconds': 1}}}");
    orr_error error = {0};
    cr_expect(restore_renamed(world, "b.txt", "b.txt", &error), "%s", error.message);
    cr_expect_not(restore_renamed(world, "b.txt", "c.txt", &error));
    expect_text(error.message, "there is no rig \"b.txt\"");
    cr_expect_not(restore_renamed(world, "b.obj", "a.obj", &error));
    expect_text(error.message, "there is already a mesh named \"a.obj\"");
    orr_world_destroy(world);
}
