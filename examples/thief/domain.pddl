; A thief collects two treasures. A guard who walks in on the thief marches them
; back to the entrance. The basement door locks behind whoever goes through it.
(define (domain thief)
  (:requirements :strips :typing :negative-preconditions :conditional-effects)
  (:types player guard - character
          room treasure character)
  (:constants entrance - room)
  (:predicates
    (at ?c - character ?r - room)
    (door ?from - room ?to - room)
    (off-limits ?r - room)
    (lies ?t - treasure ?r - room)
    (has ?p - player ?t - treasure))

  (:action sneak
    :parameters (?p - player ?from - room ?to - room)
    :precondition (and (at ?p ?from) (door ?from ?to))
    :effect (and (not (at ?p ?from)) (at ?p ?to)))

  (:action steal
    :parameters (?p - player ?t - treasure ?r - room)
    :precondition (and (at ?p ?r) (lies ?t ?r))
    :effect (and (not (lies ?t ?r)) (has ?p ?t)))

  (:action patrol
    :parameters (?g - guard ?from - room ?to - room)
    :precondition (and (at ?g ?from) (door ?from ?to) (not (off-limits ?to)))
    :effect (and (not (at ?g ?from)) (at ?g ?to)
                 (forall (?p - player)
                   (when (at ?p ?to) (and (not (at ?p ?to)) (at ?p entrance)))))))
