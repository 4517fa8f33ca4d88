// What a scene and a command may say, as the patterns that author.h describes. Each wild choice spans the
// whole range that the manual allows. The census fails if a key or a word of the schema is missing here.
#include "author.h"

const rule grammar[] = {
    // Values.
    {"sign", "(|-)"},
    {"flag", "(true|false)"},
    {"far", "$sign<0.001^100000>"},
    {"point", "([$across,<0 4>,$across]~[$far,$far,$far]|[$across,$far,$across]|[$corner,0,$corner])"},
    {"offset", "([<-0.6 0.6>,<-0.6 0.6>,<-0.6 0.6>]~[0,0,0]|[$far,0,$far])"},
    {"size", "(<0.15 0.7>|0.5~<0.0001^100000>|<0.01^10>)"},
    {"rotation", "([<-1 1>,<-1 1>,<-1 1>,<0.1 1>]|[0,<-1 1>,0,1]~[1,0,0,0]|[0,0,1,1]|[1e-20,0,0,-1])"},
    {"fast", "$sign<1e-30^577>"},
    {"velocity", "([<-4 4>,<-4 4>,<-4 4>]|[<-4 4>,0,<-4 4>]~[$fast,$fast,$fast]|[0,$sign(1000|300),0])"},
    {"strong", "$sign<1e-9^1e9>"},
    {"force", "([<-900 900>,<-900 900>,<-900 900>]~[$strong,$strong,$strong])"},
    {"range", "(<1 12>~<0.001^100000>)"},
    {"kind", "'(red|blue)'"},
    {"audience", "('ann'|['bob','reds'])"},
    {"material", "'(wood|tin)'"},
    {"value", "(<-9 9>|$flag|'(|text|é)'|[1,[2]]|{'deep':{}})"},
    {"props", "{(70% 'health':$value,)(40% 'mood':$value,)}"},
    {"bone", "'(hip|arm|fist)'"},
    {"clip", "'(sway|punch|recoil)'"},

    // Shapes. A compound has one unnamed part at most, so that an event says which shapes it is about.
    {"solid", "('box':[$size,$size,$size],|'sphere':$size,|'capsule':[$size,($size~0)],)"},
    {"part", "$solid 'position':$offset,(50% 'rotation':$rotation,)(10% 'material':$material,)"},
    {"compound", "'shapes':[{$part 'name':'arm'},(50% {$part},)(0..3 {$part 'name':'p$serial'},)],"},
    {"shape", "($solid|$solid|$solid|$compound)"},
    {"rig", "'rig':'pose(0|1).txt','scale':(0.01~<0.0001^100>),(20% 'bone_materials':{'arm':$material},)"},
    {"mesh", "'mesh':'(hills|rock).obj',(50% 'scale':(<0.5 2>~<0.0001^1000>),)"},

    // The keys of a body.
    {"substance", "(20% 'density':(<100 5000>~<0.01^1e6>),|'mass':(<1 500>~<1e-6^1e12>),)"
                  "(20% 'friction':(<0 1>~0|100),)(20% 'restitution':(<0 0.9>~1),)"
                  "(30% 'damping':(<0 3>|[<0 1>,<1 4>]~1000),)(6% 'gravity_scale':(0|<-1 2>~100|-100),)"},
    {"drives", "(40% 'velocity':$velocity,)(30% 'angular_velocity':$velocity,)(4% 'force':$force,)"
               "(4% 'torque':$force,)(6% 'lock_rotation':(true|[$flag,$flag,$flag]),)"},
    {"filters", "(8% 'trigger':$flag,)(5% 'events':$flag,)(10% 'layer':(2|3~0|4294967295),)"
                "(6% 'mask':(1|2~0|4294967295),)"},
    {"labels", "(50% 'kind':$kind,)(10% 'props':$props,)(10% 'owner':'(ann|bob)',)"
               "(10% 'visible_to':$audience,)(5% 'material':$material,)(3% 'model':'rock.obj',)"
               "(6% 'lifetime':(<0.1 3>~<1e-6^1e9>),)"},
    {"boxes", "(8% 'hit':true,)(25% 'hurt':true,)"},
    {"placed", "'position':$point,(50% 'rotation':$rotation,)(30% 'name':'b$serial',)"},
    {"common", "$placed$substance$drives$filters$labels"},

    // Agents. A list has one go_to and one avoid at most.
    {"target", "($point|$a_body|$a_body|'@noticed')"},
    {"tuning", "(25% 'weight':(<0.2 3>~0|1000),)(15% 'speed':(<0.5 3>~<0.001^1000>),)"},
    {"behaviour",
     "{$tuning(" //
     "'do':'(seek|arrive|chase)','target':$target|'do':'(seek|arrive|chase)','target':$target|"
     "'do':'(flee|evade|hide)','target':$target,(50% 'range':$range)|"
     "'do':'potential','target':$target,(50% 'k':(<0 1>~1000),'range':$range,'escape':$flag)|"
     "'do':'pattern','moves':[(1..3 {'velocity':$velocity,'seconds':(<0.1 1>~<0.001^1e6>)},)]|"
     "'do':'wander',(50% 'turn_rate':(<0 5>~100))|"
     "'do':'follow_path','path':[(1..4 $point,)],'loop':$flag|"
     "'do':'(separate|align|cohere)',(50% 'range':$range)|"
     "'do':'follow','target':$target,'offset':$offset|"
     "'do':'interpose','target':$target,'other':$target|"
     "'do':'velocity','velocity':$velocity)},"},
    {"steer", "[(25% {$tuning 'do':'go_to','target':$target},)(0..2 $behaviour)"
              "(10% {'do':'face','target':$target},)(10% {'do':'jump'},)"
              "(50% {'do':'avoid',(40% 'horizon':(<0.3 3>~0.1|10),'priority':(<0.5 2>~<0.001^1000>))},)]"},
    {"transition", "{'to':'(calm|alert)',("
                   "'on':'timer','seconds':(<0 1>~0|1e6)|"
                   "'on':'(near|far)','kind':$kind,'range':($range~0),(30% 'seconds':<0 0.5>)|"
                   "'on':'(sight|no_sight)','kind':$kind,'range':$range,(50% 'cone':(<1 4>~<0.001^6.2832>))|"
                   "'on':'contact',(50% 'kind':$kind)|'on':'(arrived|unreachable)')},"},
    {"state", "'steer':$steer,'transitions':[(1..3 $transition)]"},
    {"mind", "('steer':$steer,|'steer':$steer,|(15% 'steer':$steer,)(20% 'state':'alert',)"
             "'states':[{'name':'calm',$state},{'name':'alert',$state}],)"},
    {"turning", "(20% 'turn_rate':(<1 20>~<0.001^1000>),)"},
    {"slope", "(20% 'max_slope':(<0.3 1>~0.01|1.4),)"},
    {"walker", "$turning$slope(20% 'step_height':(<0.1 0.6>~<0.001^100>),'jump_speed':(<1 8>~<0.001^100>),)"},
    {"car", "'move':'car',$slope(30% 'max_brake':(<4 20>~<0.001^1e6>),'turn_radius':(<1 6>~<0.01^1e4>),)"},
    {"agent", "'agent':{($walker|'move':'walk',$walker|'move':'fly',$turning|$car)"
              "'max_speed':(<1 8>~0|<0.001^1000>),(30% 'max_accel':(<2 30>~<0.001^1e6>),)"
              "(25% 'blend':'(weight|priority)',)$mind},"},

    // Bodies.
    {"loose", "{$shape$common$boxes}"},
    {"fixture", "{$shape$common$boxes 'motion':'(static|static|kinematic)'}"},
    {"sensor", "{$shape$placed$labels 'trigger':true,'motion':'(static|kinematic|dynamic)'}"},
    {"scenery", "{($mesh$placed~'plane':[<-1 1>,1,<-1 1>,$far],)$filters$labels}"},
    {"actor", "{$shape$common$boxes$agent}"},
    {"fighter", "{$rig$common(80% 'animation':$clip,)(80% 'hurt':(true|$bone|['hip','arm']),)"
                "(20% 'hit':$bone,)('motion':'kinematic'|'motion':'dynamic'|$agent)}"},
    {"anyone", "($loose|$loose|$loose|$fixture|$fixture|$sensor|$actor|$actor|$actor|$fighter|$rare)"},
    {"rare", "($scenery|$fighter|{$rig$placed 'motion':'static'})"},
    {"crate", "{$solid 'position':[$across,<0.5 2>,$across],'damping':2,(20% 'kind':$kind)}"},
    {"citizen", "{'capsule':[0.3,0.5],'position':[$across,0.8,$across],'kind':$kind,$agent}"},
    {"twin", "{'sphere':0.5,'position':[$corner,1,$corner]}"},

    // Scenes.
    {"floor", "({'plane':[0,1,0,0]}|{'plane':[0,1,0,0]}|{'mesh':'hills.obj','position':[$corner,0,$corner]}|"
              "{'box':[60,1,60],'position':[$corner,-1,$corner],'motion':'(static|kinematic)'})"},
    {"frames", "'frames':[(1..4 'pose(0|1|2).txt',)]"},
    {"animations", "{'sway':{$frames,'seconds':(<0.3 2>~<0.001^3600>),'loop':true},"
                   "'punch':{$frames,'seconds':<0.2 0.6>,(70% 'then':$clip,'blend':(<0 0.3>~3600),)"
                   "'swings':[{'hit':'fist','until':0.1},{'hit':(true|$bone),'from':0.1,'until':0.2}]},"
                   "'recoil':{$frames,'seconds':(<0.1 1>~<0.001^3600>),(30% 'then':$clip)}}"},
    {"settings", "'format':1,'seed':(1|77|9007199254740992),(40% 'tick_rate':(30|120|<20 90>~<1^1000>),)"
                 "(25% 'gravity':([0,0,0]|[<-2 2>,-9,<-2 2>]~[0,$sign<0.001^10000>,0]),)"
                 "(20% 'sleep':$flag,)(10% 'events':$flag,)(50% 'history':(1|5|20~1000),)"
                 "(20% 'props':$props,)(25% 'map':'walls.map',)'materials':{'wood':0.5,'tin':0.8},"
                 "'preload':{'meshes':['hills.obj','rock.obj'],'models':['rock.obj'],"
                 "'rigs':['pose0.txt','pose1.txt']},'animations':$animations,"},

    // Commands. All are of good form, and the world refuses those that do not suit their body.
    {"change", "('position':$point,(50% 'rotation':$rotation)|'rotation':$rotation|'velocity':$velocity|"
               "'motion':'(dynamic|dynamic|kinematic|static)'|'trigger':$flag|'events':$flag|"
               "'layer':(1|2),'mask':(1|2|3)|$substance$drives$filters$labels$boxes|$substance$drives|"
               "$agent|'(agent|mass|lifetime|kind|owner|visible_to|props|hit|hurt)':null|'scale':<0.5 2>)"},
    {"blend", "(50% 'blend':(<0 0.5>~<1e-9^3600>),)"},
    {"command",
     "{('do':'spawn','def':$body|'do':'spawn','def':$anyone|'do':'remove','body':$a_body|"
     "'do':'set','body':$a_body,$change|'do':'set','body':$a_body,$change|'do':'set','body':$an_agent,$"
     "change|"
     "'do':'impulse','body':$a_body,'impulse':$force,(40% 'at':$point,)(30% 'angular_impulse':$force)|"
     "'do':'steer','body':$an_agent,'steer':$steer|"
     "'do':'drive','body':$a_car,'controls':([<-1 1>,<0 1>,(0|<0 1>)]~[$sign(1),1,1])|"
     "$to_a_rig|$aside)}"},
    {"to_a_rig",
     "'body':$a_rig,('do':'play','animation':($clip|$clip|null),$blend(40% 'speed':(<0.5 2>~<0.01^100>))|"
     "'do':'pose',$blend 'bones':[{'name':$bone,(70% 'position':$offset,)(70% 'rotation':$rotation)}]|"
     "'do':'set',('animation':($clip|null)|'hit':$bone|'hurt':$bone|$change))"},
    {"aside", "('do':'props',(60% 'body':$a_body,)'props':($props|{'health':null})|"
              "'do':'emit','name':'news',(70% 'data':$value,)(40% 'to':$audience)|"
              "'do':'spawn','def':{$solid 'name':'only','position':$point})"},
    {"ending", "{'do':'end',(70% 'result':$value)}"},
    {0},
};
