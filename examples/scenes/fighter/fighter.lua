-- Two fighters face each other along X. Each is a bot until a player takes it over.
-- The engine plays the animations and says which bone hit which; this script decides what that costs.

local FACING = { red = 1, blue = -1 }
local RIVAL = { red = "blue", blue = "red" }
local WALK_SPEED, CLOSEST, ROPES = 1.5, 0.85, 3

local POWER = { punch = 5, kick = 11, sweep = 7 }
-- A block is no special rule: it only puts the arms in the way, and a blow to an arm does little.
local WEAKNESS = {
  head = 2, hair = 2, mask = 2, neck = 2, chest = 1.3, belly = 1.5,
  ["l hand"] = 0.2, ["r hand"] = 0.2, ["l forearm"] = 0.2, ["r forearm"] = 0.2,
}

state = {
  fighting = false,
  -- `action` is its animation, and `wish` what its player or bot wants: { walk = -1 to 1, action = a name or nil }.
  fighters = { red = { wish = {} }, blue = { wish = {} } },
}

local function play(name, action)
  if state.fighters[name].action == action then return end
  state.fighters[name].action = action
  world.play(name, action, { blend = 0.08 })
end

local function move(name, speed)
  if state.fighters[name].speed == speed then return end
  state.fighters[name].speed = speed
  world.set(name, { velocity = { speed, 0, 0 } })
end

local function set_health(name, health)
  state.fighters[name].health = health
  world.set_props(name, { health = health, max_health = params.health })
end

local function gap()
  return world.body("blue").position.x - world.body("red").position.x
end

local function ring_bell()
  state.fighting = true
  world.say("Fight!")
end

local function begin_round()
  for name, facing in pairs(FACING) do
    world.set(name, { position = { -1.2 * facing, 0, 0 } })
    set_health(name, params.health)
    play(name, "idle")
  end
  world.after(1, ring_bell)
end

local function end_bout(winner)
  world.finish { winner = state.fighters[winner].player or winner, text = RIVAL[winner] .. " is knocked out." }
end

local function end_round(winner)
  play(winner, "cheer")
  world.after(2, world.add_score(winner, 1) < params.rounds_to_win and begin_round or end_bout, winner)
end

-- What it does with its wish. A blow or a reel must run to its end first.
local function act(name, fighter)
  local facing, forward = FACING[name], 0
  if fighter.action == "reel" then
    forward = -1
  elseif not POWER[fighter.action] then
    forward = fighter.wish.action and 0 or (fighter.wish.walk or 0) * facing
    play(name, fighter.wish.action or (forward == 0 and "idle" or "walk"))
    if POWER[fighter.wish.action] then fighter.wish.action = nil end
  end
  local blocked = forward > 0 and gap() < CLOSEST or forward < 0 and world.body(name).position.x * facing < -ROPES
  move(name, blocked and 0 or forward * facing * WALK_SPEED)
end

local function bot_wish(name)
  local threat, distance, dice = state.fighters[RIVAL[name]].action, gap(), math.random()
  if distance > 1.3 then return { walk = FACING[name] } end
  if threat == "punch" and dice < 0.5 then return { action = "block" } end
  if threat == "block" and dice < 0.5 then return { action = "sweep" } end
  if dice < 0.15 then return { action = "kick" } end
  if dice < 0.22 then return { action = "sweep" } end
  if dice < 0.55 then return distance < 1.05 and { action = "punch" } or { walk = FACING[name] } end
  return { walk = (dice < 0.8 and 1 or -1) * FACING[name] }
end

local function run_bots()
  for name, fighter in pairs(state.fighters) do
    if not fighter.player then fighter.wish = bot_wish(name) end
  end
end

-- With no player, the first fighter that has none.
local function fighter_of(player)
  for _, name in ipairs { "red", "blue" } do
    if state.fighters[name].player == player then return name end
  end
end

local function seat(name, player)
  state.fighters[name].player, state.fighters[name].wish = player, {}
  world.set(name, { owner = player or null })
  world.set_props(name, { label = player or name })
end

function on_start()
  world.set_props { hud = {
    title = "Fighter", help = "A blow to the head counts double. A sweep gets under a block.", move = "walk",
    buttons = { a = "Punch", b = "Kick", c = "Sweep", d = "Block" },
    camera = { target = { 0, 1, 0 }, yaw = 0, pitch = 0.12, distance = 6 },
  } }
  for name in pairs(FACING) do
    seat(name, nil)
    world.set_score(name, 0)
  end
  world.every(0.2, run_bots)
  begin_round()
end

function on_tick()
  for name, fighter in pairs(state.fighters) do
    if state.fighting then act(name, fighter) else move(name, 0) end
  end
end

function on_hit(hit)
  local name = hit.b.name
  if not state.fighting then return end
  local weakness = WEAKNESS[hit.part_b] or 1
  local damage = math.ceil(POWER[hit.animation] * weakness)
  world.emit("blow", { by = hit.a.name, with = hit.part_a, on = hit.part_b, damage = damage })
  set_health(name, math.max(state.fighters[name].health - damage, 0))
  if state.fighters[name].health == 0 then
    state.fighting = false
    play(name, "fall")
    world.say("Knockout!")
    world.after(0.8, end_round, hit.a.name)
  elseif weakness >= 1 then
    play(name, "reel")
  end
end

function on_animation_end(event)
  local name = event.a.name
  if event.animation == state.fighters[name].action and event.animation ~= "fall" then play(name, "idle") end
end

function on_join(player)
  local name = fighter_of(nil)
  if name then seat(name, player) end
  world.say(name and "You are " .. name .. "." or "Both corners are taken.", player)
end

function on_leave(player)
  if fighter_of(player) then seat(fighter_of(player), nil) end
end

function on_input(player, input)
  local fighter, pressed = state.fighters[fighter_of(player)], input.buttons
  if not fighter then return end
  -- A blow that is waiting its turn is not lost when the button is let go.
  local waiting = POWER[fighter.wish.action] and fighter.wish.action
  local action = pressed.a and "punch" or pressed.b and "kick" or pressed.c and "sweep" or pressed.d and "block"
  fighter.wish = { walk = input.move.x, action = action or waiting or nil }
end
