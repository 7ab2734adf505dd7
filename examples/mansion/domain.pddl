; A detective needs the evidence that is locked in the office.
(define (domain mansion)
  (:requirements :strips :typing)
  (:types player npc - character
          key clue - item
          character item - thing
          room thing)
  (:predicates
    (at ?x - thing ?r - room)
    (has ?c - character ?i - item)
    (door ?from - room ?to - room)
    (locked ?from - room ?to - room))

  (:action move
    :parameters (?c - character ?from - room ?to - room)
    :precondition (and (at ?c ?from) (door ?from ?to))
    :effect (and (not (at ?c ?from)) (at ?c ?to)))

  ; Nothing can be put down again.
  (:action take
    :parameters (?c - character ?i - item ?r - room)
    :precondition (and (at ?c ?r) (at ?i ?r))
    :effect (and (not (at ?i ?r)) (has ?c ?i)))

  (:action unlock
    :parameters (?c - character ?k - key ?from - room ?to - room)
    :precondition (and (at ?c ?from) (has ?c ?k) (locked ?from ?to))
    :effect (and (not (locked ?from ?to)) (door ?from ?to))))
