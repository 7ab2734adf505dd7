; Some rooms have pits that nobody climbs out of. A keeper can lock any room for good.
(define (domain house)
  (:requirements :strips :typing :negative-preconditions :conditional-effects)
  (:types player npc - character
          room hallway - place
          character place)
  (:predicates
    (at ?c - character ?x - place)
    (door ?from - place ?to - place)
    (locked ?x - place)
    (pit ?x - place)
    (fallen ?c - character))

  (:action move
    :parameters (?c - character ?from - place ?to - place)
    :precondition (and (at ?c ?from) (door ?from ?to) (not (locked ?to)) (not (fallen ?c)))
    :effect (and (not (at ?c ?from)) (at ?c ?to)
                 (when (pit ?to) (fallen ?c))))

  (:action lock
    :parameters (?n - npc ?from - hallway ?r - room)
    :precondition (and (at ?n ?from) (door ?from ?r) (not (locked ?r)))
    :effect (locked ?r)))
