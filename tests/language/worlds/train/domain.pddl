(define (domain night-train)
  (:requirements :strips :typing :negative-preconditions :numeric-fluents)
  (:types car item character - object
          player npc - character)
  (:constants dining-car baggage-car sleeper - car
              ticket crowbar stolen-violin - item
              conductor - npc)
  (:predicates (at ?c - character ?l - car) (item-at ?i - item ?l - car)
               (holding ?c - player ?i - item) (coupled ?a ?b - car)
               (for-sale ?i - item) (edible ?i - item) (restricted ?l - car)
               (ticket-checked) (window-open) (trunk-open) (train-stopped)
               (accused ?n - npc))
  (:functions (coins))

  (:action go
    :parameters (?p - player ?a ?b - car)
    :precondition (and (at ?p ?a) (coupled ?a ?b) (not (restricted ?b)))
    :effect (and (not (at ?p ?a)) (at ?p ?b)))

  (:action take
    :parameters (?p - player ?i - item ?l - car)
    :precondition (and (at ?p ?l) (item-at ?i ?l))
    :effect (and (not (item-at ?i ?l)) (holding ?p ?i)))

  (:action buy
    :parameters (?p - player ?i - item)
    :precondition (and (at ?p dining-car) (for-sale ?i) (>= (coins) 2))
    :effect (and (not (for-sale ?i)) (holding ?p ?i) (decrease (coins) 2)))

  (:action eat
    :parameters (?p - player ?i - item)
    :precondition (and (holding ?p ?i) (edible ?i))
    :effect (not (holding ?p ?i)))

  (:action show-ticket
    :parameters (?p - player ?l - car)
    :precondition (and (at ?p ?l) (at conductor ?l) (holding ?p ticket) (not (ticket-checked)))
    :effect (ticket-checked))

  (:action bribe-conductor
    :parameters (?p - player ?l - car)
    :precondition (and (at ?p ?l) (at conductor ?l) (restricted baggage-car) (>= (coins) 3))
    :effect (and (not (restricted baggage-car)) (decrease (coins) 3)))

  (:action open-window
    :parameters (?p - player)
    :precondition (and (at ?p sleeper) (not (window-open)))
    :effect (window-open))

  (:action throw-out-of-window
    :parameters (?p - player ?i - item)
    :precondition (and (at ?p sleeper) (window-open) (holding ?p ?i))
    :effect (not (holding ?p ?i)))

  (:action pry-open-trunk
    :parameters (?p - player)
    :precondition (and (at ?p baggage-car) (holding ?p crowbar) (not (trunk-open)))
    :effect (and (trunk-open) (item-at stolen-violin baggage-car)))

  (:action pull-emergency-brake
    :parameters ()
    :precondition (not (train-stopped))
    :effect (train-stopped))

  (:action accuse
    :parameters (?p - player ?n - npc ?l - car)
    :precondition (and (at ?p ?l) (at ?n ?l) (holding ?p stolen-violin) (not (accused ?n)))
    :effect (accused ?n)))
