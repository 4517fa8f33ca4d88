// liborrery: a deterministic physics and AI world. docs/library.md is the guide to this API.
#pragma once

#include "orrery/body.h"
#include "orrery/command.h"
#include "orrery/common.h"
#include "orrery/event.h"
#include "orrery/host.h"
#include "orrery/player.h"
#include "orrery/poses.h"
#include "orrery/query.h"
#include "orrery/rig.h"
#include "orrery/scene.h"
#include "orrery/state.h"
#include "orrery/world.h"
