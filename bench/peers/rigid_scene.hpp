// Reads the part of the scene format that the rigid-body benchmarks use, with its mesh and its impulses.
#pragma once

#include "driver.hpp"

#include <array>
#include <filesystem>

namespace peer {

constexpr float density = 1000;

enum class Shape : char { sphere, capsule, box, mesh };

struct Body {
    Shape shape = Shape::box;
    bool is_static = false, asleep = false;
    float size[3] = {}; // a sphere's radius three times; a capsule's radius and half length; half extents
    float position[3] = {}, rotation[4] = {0, 0, 0, 1}, velocity[3] = {}, spin[3] = {};
    float friction = 0.5f, restitution = 0;
    float damping[2] = {}; // linear and angular, in 1/s

    float mass() const {
        if (shape == Shape::box) return density * 8 * size[0] * size[1] * size[2];
        float shaft = shape == Shape::capsule ? 2 * size[1] : 0;
        return density * float(M_PI) * size[0] * size[0] * (shaft + size[0] * 4 / 3);
    }
};

struct Mesh {
    std::vector<std::array<float, 3>> vertices;
    std::vector<std::array<int, 3>> triangles; // anticlockwise from above
};

struct Impulse {
    int tick, body; // the first tick is 1, and the first body is 0
    float impulse[3];
};

struct Settings {
    float gravity[3] = {0, -9.81f, 0}, tick_rate = 60;
    bool sleep = true;
    char mesh_name[256] = "";
};

struct Scene : Settings {
    Job job;
    std::vector<Body> bodies;
    Mesh mesh;                     // of the one body that may have one, at the origin
    std::vector<Impulse> impulses; // by tick

    float dt() const {
        return 1 / tick_rate;
    }
};

inline Body parse_body(json_t *item) {
    if (json_object_get(item, "agent")) fail("walkers are not for a rigid-body engine", does_not_apply);
    Body body;
    if (json_object_get(item, "sphere"))
        body.shape = Shape::sphere;
    else if (json_object_get(item, "capsule"))
        body.shape = Shape::capsule;
    else if (json_object_get(item, "mesh"))
        body.shape = Shape::mesh;
    else if (!json_object_get(item, "box"))
        fail("a body is not a sphere, capsule, box or mesh");
    for (const char *key : {"sphere", "capsule", "box"}) read_floats(item, key, body.size, 3);
    const char *motion = json_string_value(json_object_get(item, "motion"));
    body.is_static = motion && !strcmp(motion, "static");
    read_floats(item, "position", body.position, 3);
    read_floats(item, "rotation", body.rotation, 4);
    read_floats(item, "velocity", body.velocity, 3);
    read_floats(item, "angular_velocity", body.spin, 3);
    read_floats(item, "friction", &body.friction, 1);
    read_floats(item, "restitution", &body.restitution, 1);
    read_floats(item, "damping", body.damping, 2);
    float norm = std::sqrt(std::inner_product(body.rotation, body.rotation + 4, body.rotation, 0.0f));
    for (float &part : body.rotation) part /= norm;
    return body;
}

inline void parse_scene(json_t *root, Settings &settings, std::vector<Body> &bodies) {
    read_floats(root, "gravity", settings.gravity, 3);
    read_floats(root, "tick_rate", &settings.tick_rate, 1);
    settings.sleep = !json_is_false(json_object_get(root, "sleep"));
    json_t *items = json_object_get(root, "bodies");
    for (size_t i = 0; json_t *item = json_array_get(items, i); i++) {
        bodies.push_back(parse_body(item));
        if (bodies.back().shape != Shape::mesh) continue;
        if (*settings.mesh_name) fail("the scene has more than one mesh");
        snprintf(settings.mesh_name, sizeof settings.mesh_name, "%s",
                 json_string_value(json_object_get(item, "mesh")));
    }
}

template <class Take> void each_line(const char *path, Take take) {
    FILE *file = fopen(path, "r");
    if (!file) fail((std::string("cannot open ") + path).c_str());
    for (char line[1024]; fgets(line, sizeof line, file);) take(line);
    fclose(file);
}

inline Mesh read_mesh(const char *path) {
    Mesh mesh;
    each_line(path, [&](const char *line) {
        if (float x, y, z; sscanf(line, "v %f %f %f", &x, &y, &z) == 3)
            mesh.vertices.push_back({x, y, z});
        else if (int a, b, c; sscanf(line, "f %d %d %d", &a, &b, &c) == 3)
            mesh.triangles.push_back({a - 1, b - 1, c - 1});
        else
            fail("a line of the mesh is neither a vertex nor a triangle");
    });
    return mesh;
}

inline std::vector<Impulse> read_impulses(const char *path, int bodies) {
    std::vector<Impulse> impulses;
    each_line(path, [&](const char *line) {
        json_t *command = json_loads(line, 0, nullptr), *vector;
        int tick, id;
        if (json_unpack(command, "{s:i, s:i, s:o}", "tick", &tick, "body", &id, "impulse", &vector) ||
            id < 1 || id > bodies || tick < (impulses.empty() ? 1 : impulses.back().tick))
            fail("every command must be an impulse on a body's id, in the order of the ticks");
        impulses.push_back({tick, id - 1, {}});
        read_floats(command, "impulse", impulses.back().impulse, 3);
        json_decref(command);
    });
    return impulses;
}

inline Scene load(int argc, char **argv) {
    Scene scene;
    scene.job = read_job(argc, argv);
    parse_apart<Settings>(scene.job.scene, scene, scene.bodies, parse_scene);
    if (*scene.mesh_name)
        scene.mesh =
            read_mesh(std::filesystem::path(scene.job.scene).replace_filename(scene.mesh_name).c_str());
    if (scene.job.commands) scene.impulses = read_impulses(scene.job.commands, int(scene.bodies.size()));
    return scene;
}

} // namespace peer
