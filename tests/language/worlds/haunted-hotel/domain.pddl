(define (domain haunted-hotel)
  (:requirements :strips :typing :negative-preconditions)
  (:types room item person - object
          player npc - person)
  (:constants lobby ballroom cellar attic - room
              candle matches brass-key silver-locket wedding-photograph salt - item
              grey-lady - npc)
  (:predicates (in-room ?p - person ?r - room)
               (lies-in ?i - item ?r - room)
               (carrying ?p - person ?i - item)
               (passage ?a ?b - room)
               (locked ?r - room)
               (candle-lit) (bell-rung) (mirror-broken) (ghost-at-rest))

  (:action walk
    :parameters (?p - player ?from ?to - room)
    :precondition (and (in-room ?p ?from) (passage ?from ?to) (not (locked ?to)))
    :effect (and (not (in-room ?p ?from)) (in-room ?p ?to)))

  (:action pick-up
    :parameters (?p - player ?i - item ?r - room)
    :precondition (and (in-room ?p ?r) (lies-in ?i ?r))
    :effect (and (not (lies-in ?i ?r)) (carrying ?p ?i)))

  (:action put-down
    :parameters (?p - player ?i - item ?r - room)
    :precondition (and (in-room ?p ?r) (carrying ?p ?i))
    :effect (and (lies-in ?i ?r) (not (carrying ?p ?i))))

  (:action ring-bell
    :parameters (?p - player)
    :precondition (and (in-room ?p lobby) (not (bell-rung)))
    :effect (and (bell-rung) (lies-in brass-key lobby)))

  (:action light-candle
    :parameters (?p - player)
    :precondition (and (carrying ?p candle) (carrying ?p matches) (not (candle-lit)))
    :effect (candle-lit))

  (:action unlock-door
    :parameters (?p - player ?here ?there - room)
    :precondition (and (in-room ?p ?here) (passage ?here ?there) (locked ?there)
                       (carrying ?p brass-key))
    :effect (not (locked ?there)))

  (:action smash-mirror
    :parameters (?p - player)
    :precondition (and (in-room ?p ballroom) (not (mirror-broken)))
    :effect (and (mirror-broken) (lies-in silver-locket ballroom)))

  (:action burn-in-furnace
    :parameters (?p - player ?i - item)
    :precondition (and (in-room ?p cellar) (carrying ?p ?i))
    :effect (not (carrying ?p ?i)))

  (:action give
    :parameters (?p - player ?i - item ?n - npc ?r - room)
    :precondition (and (in-room ?p ?r) (in-room ?n ?r) (carrying ?p ?i))
    :effect (and (not (carrying ?p ?i)) (carrying ?n ?i)))

  (:action hold-seance
    :parameters (?p - player)
    :precondition (and (in-room ?p attic) (candle-lit) (carrying grey-lady silver-locket)
                       (not (ghost-at-rest)))
    :effect (ghost-at-rest)))
