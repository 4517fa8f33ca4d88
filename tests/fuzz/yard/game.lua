-- Keeps one of everything that the rules' saved state can hold.
local Counter = {}
Counter.__index = Counter
state = { ticks = 0 }

local function ring(note, body)
  state.rung = { note, body }
end

local function steer()
  return 0.5, 1, 0
end

function on_start()
  state.mixed = setmetatable({ 1, 2.5, "three", [true] = false, at = vec(1, 2, 3), call = ring }, Counter)
  state.again = state.mixed
  world.every(0.05, ring, "tock", world.body("crate"))
  world.after(9, ring, state.mixed)
  world.control("car", steer)
end

function on_join(player)
  world.add_score(player, math.random(3))
end

function on_event(event)
  state.last = event.a
end

function on_tick()
  state.ticks = #world.players() + #tostring(world.scores().ann)
end
