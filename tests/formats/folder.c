// Loading a scene without leaving its folder.
#include "formats/scene.h"
#include "tests/support/program.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

PROGRAM_SUITE(scene_folder);

static void lay_out(void) {
    const char *triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
    cr_assert(mkdir(scratch_path("root"), 0700) == 0 && mkdir(scratch_path("root/level"), 0700) == 0 &&
              mkdir(scratch_path("root2"), 0700) == 0 &&
              mkfifo(scratch_path("root/level/pipe.obj"), 0600) == 0);
    char *inside = realpath(scratch_file("root/in.obj", triangle), NULL);
    const char *links[][2] = {{"../in.obj", "near.obj"},
                              {inside, "absolute.obj"},
                              {scratch_file("root2/out.obj", triangle), "sibling.obj"},
                              {"../../root2", "door"},
                              {"../../absent.obj", "dangling.obj"},
                              {"loop.obj", "loop.obj"}};
    for (size_t i = 0; i < ORR_COUNT_OF(links); i++)
        cr_assert_eq(symlink(links[i][0], scratch_path(text_of("root/level/%s", links[i][1]))), 0);
    free(inside);
}

static orr_error outcome_of(const char *scene) {
    orr_error error = {0};
    orr_bundle bundle = {0};
    orr_bundle_open_within(&bundle, scratch_path("root"), scene);
    orr_world_destroy(orr_scene_load(&bundle, &error));
    orr_bundle_free(&bundle);
    return error;
}

Test(scene_folder, a_file_is_read_only_if_its_path_stays_inside) {
    lay_out();
    const struct {
        const char *path;
        orr_status status;
    } cases[] = {
        {"../in.obj", ORR_OK},
        {"./..//level/near.obj", ORR_OK},
        {"..\\\\in.obj", ORR_OK},
        {"absolute.obj", ORR_OK},
        {"absent.obj", ORR_NOT_FOUND},
        {"near.obj/x", ORR_NOT_FOUND},
        {"loop.obj", ORR_LIMIT},
        {scratch_path("root/in.obj"), ORR_FORBIDDEN},
        {"../../root2/out.obj", ORR_FORBIDDEN},
        {"..\\\\..\\\\root2\\\\out.obj", ORR_FORBIDDEN},
        {"../../root/in.obj", ORR_FORBIDDEN},
        {"../../absent.obj", ORR_FORBIDDEN},
        {"sibling.obj", ORR_FORBIDDEN},
        {"door/out.obj", ORR_FORBIDDEN},
        {"dangling.obj", ORR_FORBIDDEN},
        {"pipe.obj", ORR_FORBIDDEN},
        {"..", ORR_FORBIDDEN},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        scratch_file("root/level/a.json", text_of("{'bodies': [{'mesh': '%s'}]}", cases[i].path));
        orr_error error = outcome_of("level/a.json");
        cr_expect_eq(error.status, cases[i].status, "%s: %s", cases[i].path, error.message);
    }
}

Test(scene_folder, the_scene_itself_must_be_inside_and_no_message_says_where_the_folder_is) {
    lay_out();
    const char *outside = scratch_file("root2/a.json", "{}");
    cr_expect_eq(outcome_of(outside).status, ORR_FORBIDDEN);
    cr_expect_eq(outcome_of("../root2/a.json").status, ORR_FORBIDDEN);
    cr_expect_eq(outcome_of("level/door/a.json").status, ORR_FORBIDDEN);
    orr_error error = outcome_of("level/b.json");
    cr_expect_str_eq(error.message, "level/b.json: cannot read it: No such file or directory");
}
