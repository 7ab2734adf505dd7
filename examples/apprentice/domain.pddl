; A master thief and an apprentice disarm a mansion's traps to steal a gem.
; Each trap has a switch in another room, and most switches need a tool.
(define (domain apprentice)
  (:requirements :strips :typing :negative-preconditions :conditional-effects)
  (:types player master - thief
          tool loot - item
          room thief item)
  (:predicates
    (at ?t - thief ?r - room)
    (door ?from - room ?to - room)
    (lies ?i - item ?r - room)
    (has ?t - thief ?i - item)
    (trapped ?r - room)
    (switch ?at - room ?guards - room ?needs - tool)
    (vent ?from - room ?to - room)
    (caught ?t - thief))

  ; Walking into an armed trap ends that thief's night.
  (:action move
    :parameters (?t - thief ?from - room ?to - room)
    :precondition (and (at ?t ?from) (door ?from ?to) (not (caught ?t)))
    :effect (and (not (at ?t ?from)) (at ?t ?to)
                 (when (trapped ?to) (caught ?t))))

  ; Only the apprentice is small enough.
  (:action crawl
    :parameters (?p - player ?from - room ?to - room)
    :precondition (and (at ?p ?from) (vent ?from ?to) (not (caught ?p)))
    :effect (and (not (at ?p ?from)) (at ?p ?to)))

  (:action take
    :parameters (?t - thief ?i - item ?r - room)
    :precondition (and (at ?t ?r) (lies ?i ?r) (not (caught ?t)))
    :effect (and (not (lies ?i ?r)) (has ?t ?i)))

  (:action hand-over
    :parameters (?m - master ?p - player ?i - item ?r - room)
    :precondition (and (at ?m ?r) (at ?p ?r) (has ?m ?i) (not (caught ?m)))
    :effect (and (not (has ?m ?i)) (has ?p ?i)))

  (:action disarm
    :parameters (?t - thief ?tool - tool ?at - room ?guards - room)
    :precondition (and (at ?t ?at) (has ?t ?tool) (switch ?at ?guards ?tool)
                       (trapped ?guards) (not (caught ?t)))
    :effect (not (trapped ?guards))))
