-- Cars race through the gates in order. Each is a bot until a player takes it over.

local COLOURS = { "red", "blue", "green", "gold" }
local HALF_WIDTH = 8
local UP = vec(0, 1, 0)

local GATES = {}
for i, xz in ipairs(params.gates) do GATES[i] = vec(xz[1], 0, xz[2]) end

state = {
  started = false,
  cars = {}, -- by colour: { passed = a count of gates, player = a name or nil, stick = its latest }
}

-- Any count will do, since the gates go round. Gate 0 is the finish line.
local function gate(number)
  return GATES[(number - 1) % #GATES + 1]
end

local function way_through(number)
  return (gate(number + 1) - gate(number - 1)):unit()
end

local function build_gate(number)
  local at, way = gate(number), way_through(number)
  world.spawn {
    kind = "gate", props = { number = number }, trigger = true, motion = "static", box = { 0.1, 2.5, HALF_WIDTH },
    position = at + UP * 2.5, rotation = way:facing(), material = number == #GATES and "finish" or "gate",
  }
  world.spawn { motion = "static", mask = 0, material = "arch", position = at, rotation = way:facing(), shapes = {
    { box = { 0.25, 2.5, 0.25 }, position = { 0, 2.5, -HALF_WIDTH } },
    { box = { 0.25, 2.5, 0.25 }, position = { 0, 2.5, HALF_WIDTH } },
    { box = { 0.25, 0.3, HALF_WIDTH + 0.25 }, position = { 0, 5.3, 0 } },
  } }
end

-- From this gate to the next. A `mask` of 0 makes it paint, which nothing touches.
local function build_road(number)
  local at, stretch = gate(number), gate(number + 1) - gate(number)
  world.spawn {
    motion = "static", mask = 0, material = "road", box = { stretch:length() / 2 + 3, 0.02, HALF_WIDTH },
    position = at + stretch / 2, rotation = stretch:facing(),
  }
  for _, side in ipairs { -HALF_WIDTH, HALF_WIDTH } do
    local from = at + way_through(number):cross(UP) * side
    local to = gate(number + 1) + way_through(number + 1):cross(UP) * side
    for step = 1, 5 do
      local spot = from + (to - from) * (step / 6) + UP * 0.4
      world.spawn { kind = "cone", box = { 0.3, 0.4, 0.3 }, mass = 1, material = "cone", position = spot }
    end
  end
end

local function build_car(colour, place)
  local way = way_through(0)
  local shapes = {
    { box = { 1.9, 0.25, 0.85 } },
    { box = { 0.8, 0.22, 0.7 }, position = { -0.2, 0.47, 0 }, material = "glass" },
    { box = { 0.2, 0.04, 0.9 }, position = { -1.75, 0.6, 0 } },
  }
  for _, corner in ipairs { { 1.2, 0.8 }, { 1.2, -0.8 }, { -1.2, 0.8 }, { -1.2, -0.8 } } do
    table.insert(shapes, { sphere = 0.36, position = { corner[1], -0.14, corner[2] }, material = "tyre" })
  end
  world.spawn {
    name = colour, kind = "car", material = colour, shapes = shapes, mass = 900, lock_rotation = { true, false, true },
    position = gate(0) - way * 5 + way:cross(UP) * (place * 3.2 - 8) + UP * 0.5, rotation = way:facing(),
    agent = { move = "car", max_speed = 17 + math.random() * 2, max_accel = 8, turn_radius = 2.4 },
  }
  state.cars[colour] = { passed = 0 }
  world.set_score(colour, 0)
end

-- A controller is called each tick, and returns steer, throttle and brake.
local function follow_stick(car)
  local stick = state.cars[car.name].stick
  -- Full lock is too sharp at speed.
  return stick.x * 3 / (3 + car.velocity:length()), stick.y, -stick.y
end

-- Gives the car to its player, or else to the engine's `seek`.
local function take_wheel(colour)
  local car = state.cars[colour]
  if not state.started then return end
  world.control(colour, car.player and follow_stick or nil)
  if not car.player then world.steer(colour, { { "seek", target = gate(car.passed + 1) } }) end
end

local function put_back(colour)
  local passed = state.cars[colour].passed
  world.set(colour, {
    position = gate(passed) + UP * 2, rotation = (gate(passed + 1) - gate(passed)):facing(),
    velocity = vec(), angular_velocity = vec(),
  })
end

-- A bot that has passed no gate since the last look is stuck or circling.
local function rescue_bots()
  for colour, car in pairs(state.cars) do
    if car.passed == car.passed_before and not car.player then put_back(colour) end
    car.passed_before = car.passed
  end
end

local function count_down(seconds)
  world.say(seconds > 0 and tostring(seconds) or "Go!")
  if seconds > 0 then return world.after(1, count_down, seconds - 1) end
  state.started = true
  for colour in pairs(state.cars) do take_wheel(colour) end
  world.every(6, rescue_bots)
end

-- With no player, the first car that has none.
local function colour_of(player)
  for _, colour in ipairs(COLOURS) do
    if state.cars[colour].player == player then return colour end
  end
end

local function seat(colour, player)
  state.cars[colour].player, state.cars[colour].stick = player, vec()
  world.set(colour, { owner = player or null, props = { label = player or colour } })
  take_wheel(colour)
end

function on_start()
  world.set_props { hud = {
    title = "Race", help = ("%d laps, through every gate."):format(params.laps), buttons = { a = "Back to the last gate" },
    move = "drive", camera = "follow",
  } }
  for number = 1, #GATES do
    build_gate(number)
    build_road(number)
  end
  for place, colour in ipairs(COLOURS) do build_car(colour, place) end
  count_down(3)
end

function on_join(player)
  local colour = colour_of(nil)
  if colour then seat(colour, player) end
  world.say(colour and "You drive the " .. colour .. " car." or "Every car is taken.", player)
end

function on_leave(player)
  if colour_of(player) then seat(colour_of(player), nil) end
end

function on_input(player, input)
  local colour = colour_of(player)
  if not colour then return end
  state.cars[colour].stick = input.stick
  if input.buttons.a and state.started then put_back(colour) end
end

function on_trigger_enter(event)
  local colour = event.b.name
  local car = state.cars[colour]
  if not car or event.a.props.number ~= car.passed % #GATES + 1 then return end
  car.passed = car.passed + 1
  take_wheel(colour)
  if car.passed % #GATES == 0 and world.add_score(colour, 1) == params.laps then
    world.finish { winner = car.player or colour, text = ("The %s car took %.1f s."):format(colour, world.time() - 3) }
  end
end
