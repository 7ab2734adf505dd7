(define (domain station)
  (:requirements :strips :typing :negative-preconditions)
  (:types
    module item character - object
    player npc - character)
  (:constants
    airlock reactor-room comms-bay medbay - module
    wrench fuse keycard spacesuit medkit - item)
  (:predicates
    (at ?c - character ?m - module)
    (item-at ?i - item ?m - module)
    (carrying ?p - player ?i - item)
    (connected ?a - module ?b - module)
    (sealed ?m - module)
    (injured ?n - npc)
    (wearing-suit ?p - player)
    (panel-open)
    (power-on)
    (signal-sent)
    (coolant-vented)
    (jettisoned ?i - item))

  (:action move
    :parameters (?p - player ?from - module ?to - module)
    :precondition (and (at ?p ?from) (connected ?from ?to) (not (sealed ?to)))
    :effect (and (not (at ?p ?from)) (at ?p ?to)))

  (:action pick-up
    :parameters (?p - player ?i - item ?m - module)
    :precondition (and (at ?p ?m) (item-at ?i ?m))
    :effect (and (not (item-at ?i ?m)) (carrying ?p ?i)))

  (:action put-down
    :parameters (?p - player ?i - item ?m - module)
    :precondition (and (at ?p ?m) (carrying ?p ?i))
    :effect (and (not (carrying ?p ?i)) (item-at ?i ?m)))

  (:action unseal
    :parameters (?p - player ?from - module ?to - module)
    :precondition (and (at ?p ?from) (connected ?from ?to) (sealed ?to)
                       (carrying ?p keycard))
    :effect (not (sealed ?to)))

  (:action don-spacesuit
    :parameters (?p - player)
    :precondition (carrying ?p spacesuit)
    :effect (and (not (carrying ?p spacesuit)) (wearing-suit ?p)))

  (:action treat
    :parameters (?p - player ?n - npc ?m - module)
    :precondition (and (at ?p ?m) (at ?n ?m) (injured ?n) (carrying ?p medkit))
    :effect (and (not (injured ?n)) (not (carrying ?p medkit))))

  (:action open-panel
    :parameters (?p - player)
    :precondition (and (at ?p reactor-room) (carrying ?p wrench) (not (panel-open)))
    :effect (panel-open))

  (:action install-fuse
    :parameters (?p - player)
    :precondition (and (at ?p reactor-room) (panel-open) (carrying ?p fuse)
                       (not (coolant-vented)))
    :effect (and (not (carrying ?p fuse)) (power-on)))

  (:action vent-coolant
    :parameters (?p - player)
    :precondition (and (at ?p reactor-room) (not (coolant-vented)))
    :effect (and (coolant-vented) (not (power-on))))

  (:action jettison
    :parameters (?p - player ?i - item)
    :precondition (and (at ?p airlock) (wearing-suit ?p) (carrying ?p ?i))
    :effect (and (not (carrying ?p ?i)) (jettisoned ?i)))

  (:action send-distress-signal
    :parameters (?p - player)
    :precondition (and (at ?p comms-bay) (power-on) (not (signal-sent)))
    :effect (signal-sent)))
