(define (domain farm)
  (:requirements :strips :typing :negative-preconditions)
  (:types place stuff player npc)
  (:constants farmhouse yard barn henhouse orchard - place
              bucket grain eggs milk axe firewood apples pie - stuff)
  (:predicates (player-at ?l - place) (npc-at ?n - npc ?l - place)
               (on-ground ?s - stuff ?l - place) (have ?s - stuff)
               (path ?a ?b - place) (owns ?n - npc ?s - stuff)
               (hens-fed) (cow-milked) (tree-standing) (tree-shaken)
               (stove-lit) (pig-penned))

  (:action travel
    :parameters (?from ?to - place)
    :precondition (and (player-at ?from) (path ?from ?to))
    :effect (and (not (player-at ?from)) (player-at ?to)))

  (:action collect
    :parameters (?s - stuff ?l - place)
    :precondition (and (player-at ?l) (on-ground ?s ?l))
    :effect (and (not (on-ground ?s ?l)) (have ?s)))

  (:action feed-hens
    :parameters ()
    :precondition (and (player-at henhouse) (have grain))
    :effect (and (not (have grain)) (hens-fed) (on-ground eggs henhouse)))

  (:action milk-cow
    :parameters ()
    :precondition (and (player-at barn) (have bucket) (not (cow-milked)))
    :effect (and (cow-milked) (have milk)))

  (:action shake-tree
    :parameters ()
    :precondition (and (player-at orchard) (tree-standing) (not (tree-shaken)))
    :effect (and (tree-shaken) (on-ground apples orchard)))

  (:action chop-down-tree
    :parameters ()
    :precondition (and (player-at orchard) (tree-standing) (have axe))
    :effect (and (not (tree-standing)) (have firewood)))

  (:action release-pig
    :parameters ()
    :precondition (and (player-at yard) (pig-penned))
    :effect (not (pig-penned)))

  (:action light-stove
    :parameters ()
    :precondition (and (player-at farmhouse) (have firewood))
    :effect (and (not (have firewood)) (stove-lit)))

  (:action drink-milk
    :parameters ()
    :precondition (have milk)
    :effect (not (have milk)))

  (:action bake-pie
    :parameters ()
    :precondition (and (player-at farmhouse) (stove-lit) (have eggs) (have milk) (have apples))
    :effect (and (not (have eggs)) (not (have milk)) (not (have apples)) (have pie)))

  (:action hand-over
    :parameters (?p - player ?s - stuff ?n - npc ?l - place)
    :precondition (and (player-at ?l) (npc-at ?n ?l) (have ?s))
    :effect (and (not (have ?s)) (owns ?n ?s))))
