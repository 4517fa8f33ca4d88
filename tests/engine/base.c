// Geometry, trigonometry and containers, against the formulas, libm and brute force.
#include "support.h"

#include "base/geometry.h"
#include "base/heap.h"
#include "base/index.h"

#include <stdlib.h>

#define VEC(...) ((vec3s){{__VA_ARGS__}})

Test(geometry, rotations_turn_columns_anticlockwise_and_concatenate) {
    const float quarter = (float)PI / 2;
    cr_expect(orr_vec3_near(orr_transform_point(orr_rotation_z(quarter / 2), VEC(2, 0, 0)),
                            VEC(1.414F, 1.414F, 0)));
    cr_expect(orr_vec3_near(orr_transform_point(orr_rotation_y(quarter), VEC(0, 0, 1)), VEC(1, 0, 0)));
    cr_expect(orr_vec3_near(
        orr_transform_point(orr_rotation_about_axis(VEC(2, 2, 2), quarter * 4 / 3), VEC(1, 0, 0)),
        VEC(0, 1, 0)));
    cr_expect(orr_vec3_near(
        orr_transform_point(orr_rotation_about_point(VEC(1, 1, 0), VEC(0, 0, 1), quarter), VEC(2, 1, 5)),
        VEC(1, 2, 5)));
    mat4s z_then_x = glms_mat4_mul(orr_rotation_x(quarter), orr_rotation_z(quarter));
    cr_expect(orr_vec3_near(orr_transform_point(z_then_x, VEC(1, 0, 0)), VEC(0, 0, 1)));
    cr_expect_not(orr_vec3_near(VEC(1, 0, 0), VEC(1, 0.0011F, 0)));
}

Test(geometry, a_plane_is_the_same_however_it_is_made) {
    const vec3s concave[] = {VEC(1, 1, 2), VEC(2, 2, 2), VEC(0, 2, 2), VEC(0, 0, 2), VEC(2, 0, 2)};
    orr_plane planes[4];
    cr_assert(orr_plane_from_points(VEC(0, 0, 2), VEC(3, 0, 2), VEC(0, 3, 2), &planes[0]));
    cr_assert(orr_plane_from_normal(VEC(0, 0, 5), VEC(7, 7, 2), &planes[1]));
    cr_assert(orr_plane_from_polygon(concave, 5, &planes[2]));
    cr_assert(orr_plane_from_equation((float[]){0, 0, 4, -8}, &planes[3]));
    for (int i = 0; i < 4; i++) {
        expect_near(orr_plane_distance(planes[i], VEC(9, -4, 5)), 3, 1e-6);
        cr_expect_eq(orr_plane_side(planes[i], VEC(0, 0, 3)), ORR_IN_FRONT);
        cr_expect_eq(orr_plane_side(orr_plane_flip(planes[i]), VEC(0, 0, 3)), ORR_BEHIND);
        cr_expect_eq(orr_plane_side(planes[i], VEC(1, 1, 2.0005F)), ORR_ON_PLANE);
    }
    cr_expect_not(orr_plane_from_points(VEC(0, 0, 0), VEC(1, 1, 1), VEC(2, 2, 2), planes));
}

Test(geometry, sine_and_cosine_are_within_their_stated_error) {
    dice rng = {1};
    double worst = 0;
    for (int i = 0; i < 100000; i++) {
        float reach = i % 2 ? 7 : 10000, angle = (float)uniform(&rng, -reach, reach), sine, cosine;
        w_sincos(angle, &sine, &cosine);
        worst = fmax(worst, fmax(fabs(sine - sin((double)angle)), fabs(cosine - cos((double)angle))));
    }
    expect_near(worst, 0, 2e-7);
}

static int compare_ints(const void *a, const void *b) {
    return ORR_COMPARE(*(const int *)a, *(const int *)b);
}

Test(containers, sorting_agrees_with_qsort) {
    dice rng = {1};
    for (size_t count = 0; count < 500; count += 7) {
        int ours[500], theirs[500];
        for (size_t i = 0; i < count; i++) ours[i] = theirs[i] = (int)roll(&rng, count % 2 ? 3 : 1000);
        orr_sort(ours, count, sizeof *ours, compare_ints);
        qsort(theirs, count, sizeof *theirs, compare_ints);
        cr_assert_arr_eq(ours, theirs, count * sizeof *ours);
    }
}

Test(containers, the_index_and_the_heap_keep_what_is_put_in_them) {
    enum { SLOTS = 300 };
    dice rng = {1};
    orr_index index = {0};
    orr_heap heap = {0};
    orr_heap_ref refs[SLOTS] = {0};
    for (int step = 0; step < 20000; step++) {
        // Few hashes, all near the end of the table, so that runs are long and wrap round.
        uint32_t slot = 1 + roll(&rng, SLOTS - 1), hash = UINT32_MAX - slot % 23, probes = 0, found;
        while ((found = orr_index_next(&index, hash, &probes)) && found != slot) continue;
        uint8_t bytes[SLOTS];
        memset(bytes, (int)slot, slot);
        orr_bytes kept = orr_heap_bytes(&heap, refs[slot]);
        if (found != kept.size || (found && memcmp(kept.data, bytes, slot) != 0))
            cr_assert_fail("step %d", step);
        (found ? orr_index_remove : orr_index_add)(&index, hash, slot);
        orr_heap_set(&heap, &refs[slot], bytes, found ? 0 : slot);
    }
    cr_expect_lt(heap.words.count * sizeof(uint64_t), 2 * SLOTS * SLOTS / 2);
    orr_index_free(&index);
    orr_heap_free(&heap);
}
