// The camera, and its way into Direct3D's conventions.
#include "viewers/d3d11/camera.h"

#include "tests/support/values.h"
#include "viewers/d3d11/convention.h"

// What HLSL's mul(float4(point, 1), matrix) gives, after the divide.
static vec3s as_hlsl_would(hlsl_matrix matrix, vec3s point) {
    float clip[4];
    for (int i = 0; i < 4; i++)
        clip[i] = glms_vec3_dot(point, orr_vec3(matrix.columns[i])) + matrix.columns[i][3];
    return (vec3s){{clip[0] / clip[3], clip[1] / clip[3], clip[2] / clip[3]}};
}

static vec3s on_screen(const camera *view, double aspect, double x, double y, double z) {
    double eye[3];
    camera_eye(view, eye);
    return as_hlsl_would(to_direct3d(camera_to_clip(view, aspect)),
                         (vec3s){{x - eye[0], y - eye[1], z - eye[2]}});
}

Test(d3d11_camera, a_turn_about_z_keeps_its_sense_as_a_row_vectors_matrix) {
    vec3s turned = as_hlsl_would(to_direct3d(orr_rotation_z(GLM_PI_4f)), (vec3s){{2, 0, 0}});
    cr_expect_float_eq(turned.x, 1.414, 0.001);
    cr_expect_float_eq(turned.y, 1.414, 0.001);
}

Test(d3d11_camera, at_yaw_0_x_is_to_the_right_and_y_is_up_in_a_45_degree_field) {
    camera view = {{0, 0, 0}, 0, 0, 10};
    vec3s corner = on_screen(&view, 2, 20 * tan(GLM_PI / 8), 10 * tan(GLM_PI / 8), 0);
    cr_expect_float_eq(corner.x, 1, 1e-5);
    cr_expect_float_eq(corner.y, 1, 1e-5);
}

Test(d3d11_camera, depth_runs_from_1_at_the_near_plane_towards_0) {
    camera view = {{0, 0, 0}, 0, 0, 10};
    cr_expect_float_eq(on_screen(&view, 1, 0, 0, 9.9).z, 1, 1e-5);
    float far = on_screen(&view, 1, 0, 0, -1e5).z;
    cr_expect(far > FARTHEST_DEPTH && far < on_screen(&view, 1, 0, 0, -1e5 + 0.1).z);
}

Test(d3d11_camera, the_lens_gives_the_ray_that_the_projection_takes_to_a_point) {
    camera view = {{99000, 3, -4}, 2.1, -0.7, 5};
    camera_axes lens = camera_lens(&view, 1.5);
    vec3s ray = orr_along(orr_along(lens.forward, lens.right, -0.4F), lens.up, 0.9F);
    vec3s at = as_hlsl_would(to_direct3d(camera_to_clip(&view, 1.5)), glms_vec3_scale(ray, 30));
    cr_expect_float_eq(at.x, -0.4, 1e-5);
    cr_expect_float_eq(at.y, 0.9, 1e-5);
}

Test(d3d11_camera, framing_puts_the_outermost_point_at_nine_tenths_of_the_picture) {
    const vec3s corners[] = {{{-30, 0, 5}}, {{10, 4, 9}}, {{0, 20, 0}}, {{3, -1, -8}}};
    for (int wide_screen = 0; wide_screen < 2; wide_screen++) {
        double aspect = wide_screen ? 4 : 0.5, outermost = 0;
        framing points = framing_start(aspect);
        cr_expect_eq(framing_camera(&points).distance, 4);
        for (int i = 0; i < 4; i++) framing_add(&points, (double[]){9000, 0, 0}, corners[i]);
        camera view = framing_camera(&points);
        cr_expect_eq(view.target[0], 8990);
        for (int i = 0; i < 4; i++) {
            vec3s at = on_screen(&view, aspect, 9000 + corners[i].x, corners[i].y, corners[i].z);
            outermost = fmax(outermost, fmaxf(fabsf(at.x), fabsf(at.y)));
        }
        cr_expect_float_eq(outermost, 0.9, 1e-4);
    }
}

Test(d3d11_camera, looking_keeps_the_eye_and_panning_moves_the_target_across_the_picture) {
    camera view = {{1, 2, 3}, 0.3, 0.2, 8};
    double before[3], after[3];
    camera_eye(&view, before);
    camera_look(&view, 1, 9);
    camera_eye(&view, after);
    for (int i = 0; i < 3; i++) cr_expect_float_eq(after[i], before[i], 1e-9);
    cr_expect_eq(view.pitch, 1.55);

    camera panned = view;
    camera_pan(&panned, 0.25, -0.5);
    vec3s old_target = on_screen(&panned, 1, view.target[0], view.target[1], view.target[2]);
    cr_expect_float_eq(old_target.x, -0.5, 1e-5);
    cr_expect_float_eq(old_target.y, 1, 1e-5);
}
