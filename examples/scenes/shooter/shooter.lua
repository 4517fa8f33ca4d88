-- Each player has a ship, and fires missiles up the screen. A bot plays while nobody else does.

local BOT = "the bot"
local MONSTERS = 2 -- their layer, and all that a missile can meet

state = {
  has_bot = false,
  triggers = {}, -- by pilot: whether it is holding fire
  loaded_at = {}, -- by pilot: the time of its next shot
  hit = {}, -- the missiles and monsters that are already on their way out
}

-- A ship has its pilot's name.
local function launch(pilot, owner)
  world.spawn {
    name = pilot, kind = "ship", owner = owner, props = { label = pilot },
    sphere = 20, model = "ship.obj", material = "ship", position = { 300, 0, 460 }, lock_rotation = true,
    agent = { max_speed = params.ship_speed },
  }
  world.add_score(pilot, 0)
end

local function fire(pilot)
  local ship = world.body(pilot)
  if not ship or world.time() < (state.loaded_at[pilot] or 0) then return end
  state.loaded_at[pilot] = world.time() + params.reload_seconds
  -- Only its centre counts, so it is as small as a body can be.
  world.spawn {
    kind = "missile", props = { pilot = pilot }, sphere = 0.0001, model = "missile.obj", material = "missile",
    motion = "kinematic", mask = MONSTERS, position = ship.position, velocity = { 0, 0, -params.missile_speed },
  }
end

-- The bot fires from where it is, and moves to somewhere near its next monster.
local function play_bot()
  local monsters = world.bodies("monster")
  if not state.has_bot or #monsters == 0 then return end
  fire(BOT)
  local x = monsters[math.random(#monsters)].position.x + math.random(-45, 45)
  world.steer(BOT, { { "arrive", target = { x, 0, 460 } } })
end

local function call_bot()
  state.has_bot = params.bot and #world.players() == 0
  if state.has_bot then launch(BOT) end
end

function on_start()
  world.set_props { hud = {
    title = "Shooter", help = "Shoot all five monsters.", buttons = { a = "Fire" }, move = "walk",
    camera = { target = { 300, 0, 290 }, yaw = 0, pitch = 1.05, distance = 760 },
  } }
  call_bot()
  world.every(3, play_bot)
end

function on_join(player)
  if state.has_bot then world.remove(BOT) end
  state.has_bot = false
  launch(player, player)
end

function on_leave(player)
  world.remove(player)
  state.triggers[player], state.loaded_at[player] = nil, nil
  if world.scores()[player] == 0 then world.set_score(player, nil) end
  call_bot()
end

function on_input(player, input)
  world.steer(player, { { "velocity", velocity = input.move * params.ship_speed } })
  state.triggers[player] = input.buttons.a
  if input.buttons.a then fire(player) end
end

-- Commands wait for the next tick, so removing a body here, or in any loop, is safe.
function on_trigger_enter(event)
  local monster, missile = event.a, event.b
  if monster.kind ~= "monster" or missile.kind ~= "missile" then return end
  if state.hit[monster] or state.hit[missile] then return end
  state.hit[monster], state.hit[missile] = true, true
  world.remove(monster)
  world.remove(missile)
  world.add_score(missile.props.pilot or "nobody", 1)
end

local function leader()
  local scores, best = world.scores(), nil
  for pilot, score in pairs(scores) do
    if not best or score > scores[best] then best = pilot end
  end
  return best
end

function on_tick()
  state.hit = {}
  for pilot, held in pairs(state.triggers) do
    if held then fire(pilot) end
  end
  for _, missile in ipairs(world.bodies("missile")) do
    if missile.position.z < -200 then world.remove(missile) end
  end
  if #world.bodies("monster") == 0 then world.finish { winner = leader(), text = "All five are down." } end
end
