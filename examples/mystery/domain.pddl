; A visitor pokes about a harbour village. What can be done to a thing may depend on
; what the visitor has noticed (`clue`) and on what they carry (`key-to`).
(define (domain mystery)
  (:requirements :adl)
  (:types player npc - character
          item sight document container topic mechanism - thing
          place character thing)
  (:predicates
    (at ?c - character ?p - place)
    (way ?from - place ?to - place)
    (lies ?t - thing ?p - place)
    (inside ?i - item ?c - container)
    (has ?p - player ?i - item)
    (noticed ?t - thing)
    (opened ?c - container)
    (worked ?m - mechanism)
    (met ?n - npc)
    (wants ?n - npc ?i - item)
    (received ?n - npc ?i - item)
    (knows-about ?n - npc ?t - topic)
    (price ?i - item ?t - thing)
    (sells ?n - npc ?i - item)
    (clue ?first - thing ?then - thing)
    (key-to ?i - item ?t - thing))

  (:action walk
    :parameters (?p - player ?from - place ?to - place)
    :precondition (and (at ?p ?from) (or (way ?from ?to) (way ?to ?from)))
    :effect (and (not (at ?p ?from)) (at ?p ?to)))

  (:action take
    :parameters (?p - player ?i - item ?here - place)
    :precondition (and (at ?p ?here) (lies ?i ?here)
                       (forall (?c - container) (imply (inside ?i ?c) (opened ?c))))
    :effect (and (not (lies ?i ?here)) (has ?p ?i)))

  (:action examine
    :parameters (?p - player ?t - (either sight container) ?here - place)
    :precondition (and (at ?p ?here) (lies ?t ?here))
    :effect (noticed ?t))

  (:action read
    :parameters (?p - player ?d - document ?here - place)
    :precondition (and (at ?p ?here) (lies ?d ?here)
                       (forall (?i - item) (imply (key-to ?i ?d) (has ?p ?i))))
    :effect (noticed ?d))

  (:action open
    :parameters (?p - player ?c - container ?here - place)
    :precondition (and (at ?p ?here) (lies ?c ?here)
                       (forall (?t - thing) (imply (clue ?t ?c) (noticed ?t)))
                       (forall (?i - item) (imply (key-to ?i ?c) (has ?p ?i))))
    :effect (and (opened ?c) (noticed ?c)))

  (:action greet
    :parameters (?p - player ?n - npc ?here - place)
    :precondition (and (at ?p ?here) (at ?n ?here))
    :effect (met ?n))

  (:action buy
    :parameters (?p - player ?i - item ?n - npc ?here - place)
    :precondition (and (at ?p ?here) (at ?n ?here) (met ?n) (sells ?n ?i))
    :effect (and (not (sells ?n ?i)) (has ?p ?i)))

  ; Some gifts are welcome only after another.
  (:action give
    :parameters (?p - player ?i - item ?n - npc ?here - place)
    :precondition (and (at ?p ?here) (at ?n ?here) (has ?p ?i) (wants ?n ?i)
                       (forall (?first - item) (imply (price ?first ?i) (received ?n ?first))))
    :effect (and (not (has ?p ?i)) (received ?n ?i)))

  (:action ask
    :parameters (?p - player ?n - npc ?t - topic ?here - place)
    :precondition (and (at ?p ?here) (at ?n ?here) (knows-about ?n ?t)
                       (forall (?i - item) (imply (price ?i ?t) (received ?n ?i)))
                       (forall (?first - thing) (imply (clue ?first ?t) (noticed ?first))))
    :effect (noticed ?t))

  (:action use
    :parameters (?p - player ?m - mechanism ?here - place)
    :precondition (and (at ?p ?here) (lies ?m ?here)
                       (forall (?t - thing) (imply (clue ?t ?m) (noticed ?t)))
                       (forall (?i - item)
                         (imply (price ?i ?m) (exists (?n - npc) (received ?n ?i)))))
    :effect (worked ?m)))
