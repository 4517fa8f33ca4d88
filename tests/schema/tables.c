// Bodies and commands, read, checked and written by their tables.
#include "schema/packed.h"
#include "schema/schema.h"
#include "tests/support/values.h"

#include <math.h>

static const char EVERY_KEY[] =
    "{'shapes':[{'box':[1,2,3],'position':[0,1,0],'rotation':[0,1,0,0],'name':'head'},{'capsule':[0.5,0]}],"
    "'name':'knight','position':[0.1,-0.0,99999.5],'rotation':[0,0,2,0],'velocity':[1,-0.0,3],"
    "'angular_velocity':[4,5,6],'density':2,'mass':3,'friction':0.25,'restitution':1,'damping':[1,2],"
    "'gravity_scale':-1,'force':[7,8,9],'torque':[1,0,0],'lock_rotation':[true,false,true],'layer':"
    "4294967295,"
    "'mask':0,'trigger':true,'events':false,'lifetime':0.1,'kind':'piece','props':{'hp':3},'owner':'white',"
    "'visible_to':['white','black'],'material':'ivory','model':'knight.obj','scale':2,"
    "'agent':{'max_speed':2,'max_accel':4,'steer':[{'do':'seek','weight':0.5,'target':'king'},"
    "{'do':'arrive','target':7},{'do':'potential','target':[1,2,3],'k':2,'range':3,'escape':false}]}}";

static orr_body_def body_from(const char *json) {
    orr_body_def def;
    orr_error error = {0};
    cr_assert(
        orr_read_struct(&orr_body_table, from_json(json), &def, &(orr_reading){test_arena(), &error, 0}),
        "%s", error.message);
    return def;
}

static orr_command command_from(const char *json) {
    orr_command command;
    orr_error error = {0};
    cr_assert(orr_read_command(from_json(json), &command, NULL, &(orr_reading){test_arena(), &error, 0}),
              "%s", error.message);
    cr_assert(orr_check_command(&command, &error), "%s", error.message);
    return command;
}

static orr_bytes packed_body(const orr_body_def *def) {
    orr_buffer out = {0};
    orr_pack_body(def, &out);
    return keep_bytes(&out);
}

Test(tables, keys_land_in_their_fields) {
    orr_body_def def = body_from(EVERY_KEY);
    cr_expect(def.shape.type == ORR_COMPOUND && def.shape.part_count == 2);
    cr_expect(def.shape.parts[1].shape.type == ORR_CAPSULE && def.shape.parts[1].shape.radius == 0.5F);
    cr_expect(def.shape.parts[1].rotation[3] == 1 && def.shape.parts[0].shape.half_extents[2] == 3);
    cr_expect(def.position[0] == 0.1 && def.damping[1] == 2 && def.layer == UINT32_MAX &&
              def.lock_rotation[2]);
    cr_expect(def.agent.move == ORR_WALK && def.agent.steer.behaviours[1].target.body.id == 7);
    cr_expect_str_eq(def.visible_to.names[1], "black");
    def = body_from("{'plane': [0, 1, 0, 0], 'damping': 3, 'lock_rotation': true}");
    cr_expect(def.motion == ORR_STATIC && def.damping[0] == 3 && def.damping[1] == 3 && def.lock_rotation[1]);
}

Test(tables, a_packed_body_comes_back_exactly_and_leaves_out_its_defaults) {
    const char *const bodies[] = {EVERY_KEY, "{'sphere':1}", "{'mesh':'level.obj','motion':'static'}"};
    for (size_t i = 0; i < ORR_COUNT_OF(bodies); i++) {
        orr_body_def def = body_from(bodies[i]), again;
        orr_bytes in = packed_body(&def);
        cr_assert(orr_unpack_body(&in, test_arena(), &again, NULL));
        cr_expect_eq(in.size, 0);
        in = packed_body(&again);
        cr_expect_str_eq(as_json(orr_unpack(&in, test_arena(), NULL)), bodies[i]);
    }
}

Test(tables, every_command_is_written_as_it_was_read) {
    const char *const commands[] = {
        "{'do':'spawn','def':{'sphere':1}}",
        "{'do':'remove','body':9007199254740992}",
        "{'do':'set','body':'a','velocity':[0,0,0],'mass':null,'kind':null,'visible_to':[],'agent':null}",
        "{'do':'impulse','body':1,'impulse':[0,0,0],'angular_impulse':[0,1,0],'at':[0,0,0]}",
        "{'do':'impulse','body':1,'impulse':[1,0,0]}",
        "{'do':'steer','body':1,'steer':[]}",
        "{'do':'props','props':{'score':null}}",
        "{'do':'emit','name':'goal','data':[1,{}],'to':['red']}",
        "{'do':'end','result':'draw'}",
    };
    for (size_t i = 0; i < ORR_COUNT_OF(commands); i++) {
        orr_command command = command_from(commands[i]);
        orr_buffer out = {0};
        orr_writer writer = {.encoding = &orr_packed, .out = &out};
        orr_open_map(&writer);
        orr_write_command_entries(&command, &writer);
        orr_close(&writer);
        orr_bytes in = keep_bytes(&out);
        cr_expect_str_eq(as_json(orr_unpack(&in, test_arena(), NULL)), commands[i]);
    }
}

Test(tables, set_changes_only_the_keys_that_it_gives) {
    orr_body_def def = body_from("{'sphere': 1, 'mass': 5, 'friction': 2, 'kind': 'ball'}");
    orr_command set = command_from("{'do': 'set', 'body': 1, 'density': 10, 'kind': null}");
    cr_expect_eq(set.keys, ORR_SET_DENSITY | ORR_SET_KIND);
    orr_overlay_body(&def, &set.def, set.keys);
    cr_expect(def.density == 10 && def.mass == 0 && def.friction == 2 && !def.kind);
}

Test(tables, a_wrong_command_names_its_fault) {
    const char *const cases[][2] = {
        {"{'do': 'spwan'}", "such as 'spawn'"},
        {"{'do': 'drive', 'body': 1}", "'controls' is missing"},
        {"{'body': 1}", "'do' is missing"},
        {"{'do': 'remove'}", "'body' is missing"},
        {"{'do': 'remove', 'body': 1.5}", "'body' is 1.5"},
        {"{'do': 'remove', 'body': 1, 'impulse': [0, 0, 0]}", "'impulse' does not go with 'do': 'remove'"},
        {"{'do': 'set', 'body': 1, 'sphere': 2}", "cannot change 'sphere'"},
        {"{'do': 'set', 'body': 1, 'name': 'x'}", "cannot change 'name'"},
        {"{'do': 'set', 'body': 1, 'velocty': 2}", "nearest known one is 'velocity'"},
        {"{'do': 'set', 'body': 1, 'velocity': [800, 800, 0]}", "magnitude 1131.37"},
        {"{'do': 'set', 'body': 1, 'mass': 0}", "'mass' is 0"},
        {"{'do': 'emit', 'name': null}", "'name' is missing"},
        {"{'do': 'props', 'props': {'a': 1, 'a': 2}}", "'a' is given twice"},
        {"{'do': 'steer', 'body': 1, 'steer': [{'do': 'seek', 'target': 1, 'k': 1}]}",
         "'k' does not go with 'do': 'seek'"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        orr_command command;
        orr_error error = {0};
        cr_expect_not(orr_read_command(from_json(cases[i][0]), &command, NULL,
                                       &(orr_reading){test_arena(), &error, 0}));
        expect_text(error.message, double_quoted(cases[i][1]));
    }
}

#define expect_refused_body(change, piece)                                                                   \
    do {                                                                                                     \
        orr_body_def def = body_from("{'sphere': 1}");                                                       \
        orr_error error = {0};                                                                               \
        change;                                                                                              \
        cr_expect_not(orr_check_body(&def, &error));                                                         \
        expect_text(error.message, piece);                                                                   \
    } while (0)

Test(tables, structs_from_c_are_not_trusted) {
    expect_refused_body(def.shape.type = 77, "no shape");
    expect_refused_body(def.motion = -1, "motion");
    expect_refused_body(def.position[1] = NAN, "position");
    expect_refused_body(def.velocity[2] = INFINITY, "velocity");
    expect_refused_body(def.name = "\xff", "UTF-8");
    expect_refused_body(def.kind = repeated("k", ORR_MAX_NAME_BYTES + 1), "too long");
    expect_refused_body(def.visible_to.count = 1, "NULL");
    expect_refused_body(def.props.size = 3, "packed");
    expect_refused_body(def.shape.type = ORR_MESH, "\"mesh\" is missing");
    expect_refused_body((def.shape = (orr_shape){.type = ORR_COMPOUND, .part_count = 1}), "NULL");
    expect_refused_body((def.shape = (orr_shape){ORR_COMPOUND, .parts = &(orr_part){.shape.type = ORR_PLANE},
                                                 .part_count = 1}),
                        "no shape");
    cr_expect_not(orr_check_body(NULL, NULL));
    cr_expect_not(orr_check_command(&(orr_command){.type = ORR_COMMAND_TYPE_COUNT}, NULL));
    cr_expect_not(orr_check_command(
        &(orr_command){.type = ORR_DO_SET, .body.id = 1, .keys = UINT64_C(1) << 60U}, NULL));
    cr_expect(
        orr_check_command(&(orr_command){.type = ORR_DO_SET, .body.id = 1, .keys = ORR_SET_POSITION}, NULL));
    cr_expect_not(orr_check_steering((orr_steering){NULL, 1}, NULL));
    orr_settings settings = orr_default_settings();
    settings.seed = ORR_MAX_ID + 1;
    cr_expect_not(orr_check_settings(&settings, NULL));
}

Test(tables, a_value_at_its_limit_passes_once_it_is_a_float) {
    orr_body_def def = body_from("{'sphere': 0.0001, 'density': 0.01, 'mass': 1e12, 'scale': 0.0001}");
    def.velocity[0] = nextafterf((float)ORR_MAX_SPEED, INFINITY);
    cr_expect(orr_check_body(&def, NULL));
}
