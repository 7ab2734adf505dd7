; The ferryman can keep the pilgrim out of the bog only by never rowing across,
; and then the story never ends.
(define (domain ferry)
  (:requirements :strips :typing)
  (:types player npc - character
          place character)
  (:predicates
    (at ?c - character ?x - place)
    (path ?from - place ?to - place)
    (river ?from - place ?to - place))

  (:action walk
    :parameters (?p - player ?from - place ?to - place)
    :precondition (and (at ?p ?from) (path ?from ?to))
    :effect (and (not (at ?p ?from)) (at ?p ?to)))

  (:action row
    :parameters (?n - npc ?p - player ?from - place ?to - place)
    :precondition (and (at ?n ?from) (at ?p ?from) (river ?from ?to))
    :effect (and (not (at ?n ?from)) (at ?n ?to) (not (at ?p ?from)) (at ?p ?to))))
