; Intentions, with the slips that people make.
(define (domain favour)
  (:requirements :adl :intentionality :delegation)
  (:types player npc -character
          key- object)
  (:predicates (has ?c - character, ?k - key) (open) (open))
  (:action ask
    :parameters (?p - player ?n - npc ?wish - expression)
    :agents (?p)
    :effects (intends ?n ?wish))
  (:action give
    :parameters (?from ?to – character ?k - key)
    :agents (?from)
    :preconditions (has ?from ?k)
    :effect (and (not has ?from ?k) (has ?to ?k)))
  (:action unlock :parameters (?n - npc ?k - key) :agents (?n) :precondition (has ?n ?k) :effect (open)))
