// Mass, inertia and size. The sums are in doubles, since sizes span nine orders of magnitude.
#include "physics/mass.h"

#include "physics/shapes.h"

static const double pi = 3.14159265358979323846;

// A shape of density 1: its volume, and its moments of inertia about its own axes.
typedef struct bulk {
    double volume, moments[3];
} bulk;

static bulk bulk_of(orr_shape_type type, const orr_solid *solid) {
    double x = solid->half.x, y = solid->half.y, z = solid->half.z, r = solid->radius;
    if (type == ORR_BOX) {
        double third = 8 * x * y * z / 3;
        return (bulk){3 * third, {third * (y * y + z * z), third * (x * x + z * z), third * (x * x + y * y)}};
    }
    // A cylinder and two caps. A sphere is the caps alone.
    double cylinder = 2 * pi * r * r * y, caps = 4 * pi * r * r * r / 3;
    double across = cylinder * (r * r / 4 + y * y / 3) + caps * (0.4 * r * r + y * y + 0.75 * y * r);
    return (bulk){cylinder + caps, {across, r * r * (cylinder / 2 + 0.4 * caps), across}};
}

static vec3s centre_of_mass(const orr_physics *physics, uint32_t slot) {
    double volume = 0, sum[3] = {0};
    ORR_EACH_SHAPE(shape, physics, slot) {
        double own = bulk_of(physics->shapes.tag[shape].type, &physics->shapes.solid[shape]).volume;
        volume += own;
        for (int axis = 0; axis < 3; axis++) sum[axis] += own * orr_mount_of(physics, shape)->given[axis];
    }
    return (vec3s){{(float)(sum[0] / volume), (float)(sum[1] / volume), (float)(sum[2] / volume)}};
}

vec3s orr_balance_body(orr_physics *physics, uint32_t slot, bool compound) {
    vec3s centre = compound ? centre_of_mass(physics, slot) : (vec3s){0};
    orr_extent *extent = &physics->bodies.extent[slot];
    extent->thickness = ORR_FAR;
    ORR_EACH_SHAPE(shape, physics, slot) {
        const orr_solid *solid = &physics->shapes.solid[shape];
        orr_mount *mount = orr_mount_of(physics, shape);
        if (compound) mount->offset = glms_vec3_sub(mount->offset, centre);
        extent->reach = w_max(extent->reach, orr_swing_radius(mount, solid) + solid->radius);
        if (physics->shapes.tag[shape].type >= ORR_PLANE) continue;
        vec3s half = orr_turned_half(mount->rotation, solid->half);
        vec3s out = {{w_abs(mount->offset.x) + half.x, 0, w_abs(mount->offset.z) + half.z}};
        extent->girth = w_max(extent->girth, glms_vec3_norm(out) + solid->radius);
        extent->thickness = w_min(extent->thickness, orr_solid_thickness(solid));
    }
    return centre;
}

// Adds a shape's inertia about the body's centre of mass, and gives its volume.
static double add_inertia(const orr_physics *physics, uint32_t shape, double tensor[3][3]) {
    const orr_mount *mount = orr_mount_of(physics, shape);
    bulk own = bulk_of(physics->shapes.tag[shape].type, &physics->shapes.solid[shape]);
    for (int k = 0; k < 3; k++) {
        vec3s axis = {0};
        axis.raw[k] = 1;
        axis = orr_rotate(mount->rotation, axis);
        double along = mount->offset.raw[k];
        for (int i = 0; i < 3; i++) {
            for (int j = 0; j < 3; j++) tensor[i][j] += own.moments[k] * axis.raw[i] * axis.raw[j];
            tensor[i][i] += own.volume * along * along;
            tensor[i][k] -= own.volume * along * mount->offset.raw[i];
        }
    }
    return own.volume;
}

// The inverse of the tensor's Cholesky factor. A needle's least moment is raised to a millionth of the
// rest, which keeps every root real.
static void factor(double tensor[3][3], double density, orr_inertia *inertia) {
    double least = 1e-6 * (tensor[0][0] + tensor[1][1] + tensor[2][2]);
    double c00 = __builtin_sqrt(ORR_MAX(tensor[0][0], least));
    double c10 = tensor[1][0] / c00, c20 = tensor[2][0] / c00;
    double c11 = __builtin_sqrt(ORR_MAX(tensor[1][1] - c10 * c10, least));
    double c21 = (tensor[2][1] - c20 * c10) / c11;
    double c22 = __builtin_sqrt(ORR_MAX(tensor[2][2] - c20 * c20 - c21 * c21, least));
    double scale = 1 / __builtin_sqrt(density);
    inertia->diagonal = (vec3s){{(float)(scale / c00), (float)(scale / c11), (float)(scale / c22)}};
    inertia->below = (vec3s){{(float)(-scale * c10 / (c00 * c11)),
                              (float)(scale * (c10 * c21 - c11 * c20) / (c00 * c11 * c22)),
                              (float)(-scale * c21 / (c11 * c22))}};
}

void orr_find_inertia(const orr_physics *physics, uint32_t slot, orr_traits *traits) {
    orr_inertia *inertia = &traits->inertia;
    *inertia = (orr_inertia){0};
    if (physics->bodies.body[slot].motion != ORR_DYNAMIC) return;
    double tensor[3][3] = {{0}}, volume = 0;
    ORR_EACH_SHAPE(shape, physics, slot) volume += add_inertia(physics, shape, tensor);
    double mass = traits->mass > 0 ? traits->mass : traits->density * volume;
    inertia->inverse_mass = (float)(1 / mass);
    factor(tensor, mass / volume, inertia);
    bool upright = traits->move == ORR_WALK || traits->move == ORR_FLY;
    for (int axis = 0; axis < 3; axis++)
        inertia->freedom.raw[axis] = traits->lock_rotation[axis] || upright ? 0 : 1;
}

void orr_update_pull(orr_physics *physics, uint32_t slot) {
    const orr_traits *traits = orr_traits_of(physics, slot);
    vec3s *pull = &physics->bodies.pull[slot].acceleration;
    *pull = (vec3s){0};
    if (physics->bodies.body[slot].motion != ORR_DYNAMIC) return;
    // No force may do more in one tick than turn the top speed round.
    float most = 2 * (float)ORR_MAX_SPEED / physics->settings.dt;
    vec3s gravity =
        glms_vec3_scale(physics->settings.gravity, traits->move == ORR_FLY ? 0 : traits->gravity_scale);
    *pull = glms_vec3_clamp(orr_along(gravity, orr_vec3(traits->force), traits->inertia.inverse_mass), -most,
                            most);
}

vec3s orr_spin_from(const orr_physics *physics, uint32_t slot, vec3s angular_impulse) {
    const orr_inertia *inertia = &orr_traits_of(physics, slot)->inertia;
    versors rotation = physics->bodies.rotation[slot].quaternion;
    vec3s d = inertia->diagonal, b = inertia->below;
    vec3s local = orr_unrotate(rotation, glms_vec3_mul(angular_impulse, inertia->freedom));
    // In doubles, and cut down to what floats hold: a huge impulse may be given to a speck.
    double x = (double)d.x * local.x, y = (double)b.x * local.x + (double)d.y * local.y;
    double z = (double)b.y * local.x + (double)b.z * local.y + (double)d.z * local.z;
    double spin[3] = {d.x * x + b.x * y + b.y * z, d.y * y + b.z * z, d.z * z};
    double cut = ORR_MAX(1, __builtin_sqrt(spin[0] * spin[0] + spin[1] * spin[1] + spin[2] * spin[2]) / 1e9);
    local = (vec3s){{(float)(spin[0] / cut), (float)(spin[1] / cut), (float)(spin[2] / cut)}};
    return glms_vec3_mul(orr_rotate(rotation, local), inertia->freedom);
}
