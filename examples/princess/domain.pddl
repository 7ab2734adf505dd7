; A hero must return a crown to a princess who is locked in a tower. The other characters
; act only for what they intend: the locksmith fights fires, and the princess wants out.
(define (domain princess)
  (:requirements :adl :intentionality)
  (:types player npc - character
          tool money treasure - item
          place character item)
  (:constants lockpick screwdriver - tool)
  (:predicates
    (at ?c - character ?p - place)
    (path ?from - place ?to - place)
    (locked ?p - place)
    (burning ?p - place)
    (lies ?i - item ?p - place)
    (has ?c - character ?i - item)
    (sells ?c - npc ?i - item)
    (alarmed ?c - npc))

  (:action walk
    :parameters (?c - character ?from - place ?to - place)
    :precondition (and (at ?c ?from) (path ?from ?to) (not (locked ?from)) (not (locked ?to)))
    :effect (and (not (at ?c ?from)) (at ?c ?to))
    :agents (?c))

  ; Goods can be taken only behind their seller's back.
  (:action take
    :parameters (?c - character ?i - item ?p - place)
    :precondition (and (at ?c ?p) (lies ?i ?p)
                       (not (exists (?s - npc) (and (sells ?s ?i) (at ?s ?p)))))
    :effect (and (not (lies ?i ?p)) (has ?c ?i))
    :agents (?c))

  (:action buy
    :parameters (?c - character ?s - npc ?i - item ?m - money ?p - place)
    :precondition (and (at ?c ?p) (at ?s ?p) (sells ?s ?i) (lies ?i ?p) (has ?c ?m))
    :effect (and (not (lies ?i ?p)) (has ?c ?i) (not (has ?c ?m)) (has ?s ?m))
    :agents (?c))

  (:action pick-lock
    :parameters (?c - character ?from - place ?to - place)
    :precondition (and (at ?c ?from) (path ?from ?to) (locked ?to) (has ?c lockpick))
    :effect (not (locked ?to))
    :agents (?c))

  (:action unscrew-door
    :parameters (?c - character ?from - place ?to - place)
    :precondition (and (at ?c ?from) (path ?from ?to) (locked ?to) (has ?c screwdriver))
    :effect (not (locked ?to))
    :agents (?c))

  ; Nobody accepts a gift that they have no use for.
  (:action give
    :parameters (?c - character ?to - npc ?t - treasure ?p - place)
    :precondition (and (at ?c ?p) (at ?to ?p) (has ?c ?t) (not (= ?c ?to)))
    :effect (and (not (has ?c ?t)) (has ?to ?t))
    :agents (?c ?to))

  (:action put-out
    :parameters (?c - npc ?p - place)
    :precondition (and (at ?c ?p) (burning ?p))
    :effect (not (burning ?p))
    :agents (?c))

  (:action burn
    :parameters (?c - player ?t - treasure ?p - place)
    :precondition (and (at ?c ?p) (burning ?p) (has ?c ?t))
    :effect (not (has ?c ?t))
    :agents (?c))

  ; An event: it needs no motive, and it gives one.
  (:action smell-smoke
    :parameters (?c - npc ?here - place ?there - place)
    :precondition (and (at ?c ?here) (not (locked ?here)) (path ?here ?there) (burning ?there)
                       (not (alarmed ?c)))
    :effect (and (alarmed ?c) (intends ?c (not (burning ?there))))))
