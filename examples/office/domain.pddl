; The only key to the office burns, unless the caretaker puts out the furnace first.
(define (domain office)
  (:requirements :strips :typing)
  (:types player npc - character
          room key
          character)
  (:predicates
    (at ?c - character ?r - room)
    (door ?from - room ?to - room)
    (locked ?from - room ?to - room)
    (lies ?k - key ?r - room)
    (has ?p - player ?k - key)
    (furnace-lit ?r - room))

  (:action move
    :parameters (?c - character ?from - room ?to - room)
    :precondition (and (at ?c ?from) (door ?from ?to))
    :effect (and (not (at ?c ?from)) (at ?c ?to)))

  (:action take
    :parameters (?p - player ?k - key ?r - room)
    :precondition (and (at ?p ?r) (lies ?k ?r))
    :effect (and (not (lies ?k ?r)) (has ?p ?k)))

  (:action unlock
    :parameters (?p - player ?k - key ?from - room ?to - room)
    :precondition (and (at ?p ?from) (has ?p ?k) (locked ?from ?to))
    :effect (and (not (locked ?from ?to)) (door ?from ?to) (door ?to ?from)))

  (:action burn
    :parameters (?p - player ?k - key ?r - room)
    :precondition (and (at ?p ?r) (has ?p ?k) (furnace-lit ?r))
    :effect (not (has ?p ?k)))

  (:action put-out
    :parameters (?n - npc ?r - room)
    :precondition (and (at ?n ?r) (furnace-lit ?r))
    :effect (not (furnace-lit ?r))))
