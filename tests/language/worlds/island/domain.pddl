; Castaway survival. Hard work costs energy.
(define (domain island)
  (:requirements :strips :typing :negative-preconditions :numeric-fluents)
  (:types player npc site gear)
  (:constants
    you - player
    camp lagoon jungle cliff_top shipwreck - site
    machete firewood matches fishing_rod raw_fish cooked_fish flare_gun rum sea_map - gear)
  (:predicates
    (player_at ?s - site)
    (npc_at ?n - npc ?s - site)
    (on_ground ?g - gear ?s - site)
    (in_inventory ?g - gear)
    (trail ?a ?b - site)
    (wood_chopped)
    (fish_caught)
    (fire_lit)
    (fed ?n - npc)
    (ship_signalled))
  (:functions (energy))

  (:action go
    :parameters (?from ?to - site)
    :precondition (and (player_at ?from) (trail ?from ?to))
    :effect (and (not (player_at ?from)) (player_at ?to)))

  (:action collect
    :parameters (?g - gear ?s - site)
    :precondition (and (player_at ?s) (on_ground ?g ?s))
    :effect (and (not (on_ground ?g ?s)) (in_inventory ?g)))

  (:action chop_wood
    :parameters ()
    :precondition (and (player_at jungle) (in_inventory machete) (not (wood_chopped))
                       (>= (energy) 2))
    :effect (and (wood_chopped) (in_inventory firewood) (decrease (energy) 2)))

  (:action catch_fish
    :parameters ()
    :precondition (and (player_at lagoon) (in_inventory fishing_rod) (not (fish_caught))
                       (>= (energy) 1))
    :effect (and (fish_caught) (in_inventory raw_fish) (decrease (energy) 1)))

  (:action light_campfire
    :parameters ()
    :precondition (and (player_at camp) (in_inventory firewood) (in_inventory matches))
    :effect (and (fire_lit) (not (in_inventory firewood)) (not (in_inventory matches))))

  (:action cook_fish
    :parameters ()
    :precondition (and (player_at camp) (fire_lit) (in_inventory raw_fish))
    :effect (and (not (in_inventory raw_fish)) (in_inventory cooked_fish)))

  (:action feed
    :parameters (?n - npc ?s - site)
    :precondition (and (player_at ?s) (npc_at ?n ?s) (in_inventory cooked_fish))
    :effect (and (not (in_inventory cooked_fish)) (fed ?n)))

  (:action drink_rum
    :parameters ()
    :precondition (in_inventory rum)
    :effect (not (in_inventory rum)))

  (:action burn_map
    :parameters ()
    :precondition (and (player_at camp) (fire_lit) (in_inventory sea_map))
    :effect (not (in_inventory sea_map)))

  (:action sleep
    :parameters ()
    :precondition (and (player_at camp) (< (energy) 3))
    :effect (assign (energy) 4))

  (:action fire_flare
    :parameters ()
    :precondition (and (player_at cliff_top) (in_inventory flare_gun))
    :effect (and (not (in_inventory flare_gun)) (ship_signalled))))
