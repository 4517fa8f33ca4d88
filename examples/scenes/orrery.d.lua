---@meta
-- Orrery's script API, for editors that run the Lua language server. It is never loaded by a game.

---@class Vector
---@field x number
---@field y number
---@field z number
---@operator add(Point): Vector
---@operator sub(Point): Vector
---@operator mul(number): Vector
---@operator div(number): Vector
---@operator unm: Vector
local Vector = {}

---@alias Point Vector|number[]
---@alias Rotation number[] a quaternion: x, y, z, w

---@param x? number|Point
---@param y? number
---@param z? number
---@return Vector
function vec(x, y, z) end

---@return number
function Vector:length() end

---Zero stays zero.
---@return Vector
function Vector:unit() end

---@param other Point
---@return number
function Vector:dot(other) end

---@param other Point
---@return Vector
function Vector:cross(other) end

---atan2(z, x), as a car's heading is.
---@return number
function Vector:heading() end

---The rotation about Y that turns a body's front this way.
---@return Rotation
function Vector:facing() end

---The rotation about this vector.
---@param angle number
---@return Rotation
function Vector:turn(angle) end

---@param rotation Rotation
---@return Vector
function Vector:rotated(rotation) end

---Into -pi to pi.
---@param angle number
---@return number
function math.wrap(angle) end

---@param x number
---@param least number
---@param most number
---@return number
function math.clamp(x, least, most) end

---Once a body is gone, all but `id` and `exists` are nil.
---@class Body
---@field id integer
---@field exists boolean
---@field name? string
---@field kind? string
---@field owner? string
---@field props table a copy
---@field position Vector
---@field rotation Rotation
---@field forward Vector its local +X axis
---@field velocity Vector
---@field angular_velocity Vector
---@field asleep boolean
---@field heading number of an agent
---@field grounded boolean of a walker or a car
---@field controls number[] of a car: steer, throttle and brake
---@field state? string of an agent with states
---@field animation? string of a rig
---@field animation_seconds number
---@field bones table<string, {position: Vector, rotation: Rotation}> and named parts, in the world's frame

---@alias BodyRef Body|integer|string a body, its id or its name

---@class Event
---@field event string
---@field tick integer
---@field a Body the trigger, the one that hit, or else the lower id
---@field b Body
---@field part_a? string
---@field part_b? string
---@field point Vector contact_begin, hit
---@field normal Vector contact_begin, hit: from a to b
---@field impulse number contact_begin
---@field speed number hit
---@field animation? string hit, animation_end
---@field name string emit
---@field data any emit

---@class Input
---@field move Vector in the XZ plane, at most 1 long
---@field stick Vector x is right and y is up, each from -1 to 1
---@field buttons {a: boolean, b: boolean, c: boolean, d: boolean}
---@field seen number the tick on the player's screen
---@field data any as the player sent it: trust none of it

---@class Query
---@field ray? Point the whole travel
---@field fan? {rays: integer, range: number, angle?: number, direction?: Point, axis?: Point}
---@field overlap? boolean
---@field sphere? number
---@field box? Point
---@field origin? Point
---@field rotation? Rotation
---@field from? BodyRef
---@field ignore? BodyRef
---@field kind? string
---@field skip_layers? integer
---@field triggers? boolean
---@field seen? number look at the world as it was at this tick

---All that lives on between hooks.
---@type table
state = {}

---The scene's `params`.
---@type table
params = {}

---Clears a key, where nil would leave it out.
---@type lightuserdata
null = nil

---@class World
---@field dt number the seconds in a tick
world = {}

---The last tick that was stepped.
---@return integer
function world.tick() end

---@return number seconds
function world.time() end

---@param body BodyRef
---@return Body?
function world.body(body) end

---In id order.
---@param kind? string
---@return Body[]
function world.bodies(kind) end

---A copy of the world's props.
---@return table
function world.props() end

---A ray gives {body, part, distance, point, normal} or nil, a fan {distances, bodies}, and an overlap a list of bodies.
---@param query Query
---@return any
function world.query(query) end

---In order of name.
---@return string[]
function world.players() end

---@param player string
---@return string?
function world.team(player) end

---@param def table a body, as in a scene
function world.spawn(def) end

---@param body BodyRef
function world.remove(body) end

---@param body BodyRef
---@param keys table
function world.set(body, keys) end

---@param body BodyRef
---@param impulse Point
---@param keys? {at?: Point, angular_impulse?: Point}
function world.impulse(body, impulse, keys) end

---@param body BodyRef
---@param behaviours table[] such as { { "seek", target = "ball" } }
function world.steer(body, behaviours) end

---@param body BodyRef
---@param controls number[] steer, throttle and brake
function world.drive(body, controls) end

---@param body BodyRef
---@param animation string|lightuserdata `null` is the rest pose
---@param keys? {speed?: number, blend?: number}
function world.play(body, animation, keys) end

---@param body BodyRef
---@param bones table
---@param keys? {blend?: number}
function world.pose(body, bones, keys) end

---Merges keys into a body's props, or with no body into the world's.
---@param body BodyRef
---@param props table
---@overload fun(props: table)
function world.set_props(body, props) end

---@param name string
---@param data? any
---@param to? string|string[] players or teams
function world.emit(name, data, to) end

---@param text string
---@param to? string|string[] players or teams
function world.say(text, to) end

---Ends the match with the next tick.
---@param result? any
function world.finish(result) end

---@param who string
---@param points number
---@return number score
function world.add_score(who, points) end

---@param who string
---@param score? number nil takes it off the board
function world.set_score(who, score) end

---@return table<string, number>
function world.scores() end

---@param seconds number
---@param callback function one that the top level defines
---@param ... any its arguments
---@return integer timer
function world.after(seconds, callback, ...) end

---@param seconds number
---@param callback function one that the top level defines
---@param ... any its arguments
---@return integer timer
function world.every(seconds, callback, ...) end

---@param timer? integer
function world.cancel(timer) end

---Has a function drive a car each tick: it returns steer, throttle and brake. Nil stops that.
---@param car BodyRef
---@param controller? fun(car: Body, world: World, dt: number): number, number, number
function world.control(car, controller) end

function on_start() end

---@param dt number
function on_tick(dt) end

---@param player string
---@param team? string
function on_join(player, team) end

---@param player string
function on_leave(player) end

---@param player string
---@param input Input
function on_input(player, input) end

---Every event, after its own hook.
---@param event Event
function on_event(event) end

---@param event Event
function on_contact_begin(event) end

---@param event Event
function on_contact_end(event) end

---@param event Event
function on_trigger_enter(event) end

---@param event Event
function on_trigger_exit(event) end

---@param event Event
function on_spawned(event) end

---@param event Event
function on_removed(event) end

---@param event Event
function on_arrived(event) end

---@param event Event
function on_unreachable(event) end

---@param event Event
function on_emit(event) end

---@param event Event
function on_hit(event) end

---@param event Event
function on_animation_end(event) end
