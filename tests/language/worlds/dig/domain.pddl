(define (domain valley-dig)
  (:requirements :strips :typing :negative-preconditions)
  (:types
    site object-of-note feature character - object
    tool relic - object-of-note
    player npc - character)
  (:constants
    trench antechamber burial-chamber - site
    shovel chisel oil-lamp camera canteen - tool
    gold-mask - relic)
  (:predicates
    (is-at ?c - character ?s - site)
    (path ?a ?b - site)
    (rests-at ?o - object-of-note ?s - site)
    (in-pack ?o - object-of-note)
    (feature-at ?f - feature ?s - site)
    (examined ?f - feature)
    (photographed ?f - feature)
    (shown ?r - relic ?n - npc)
    (paid ?n - npc)
    (hired-hand ?n - npc)
    (stairs-found)
    (lamp-lit)
    (seal-broken)
    (lid-off)
    (canteen-empty))

  (:action travel
    :parameters (?who - player ?from ?to - site)
    :precondition (and (is-at ?who ?from) (path ?from ?to))
    :effect (and (not (is-at ?who ?from)) (is-at ?who ?to)))

  (:action collect
    :parameters (?who - player ?o - object-of-note ?s - site)
    :precondition (and (is-at ?who ?s) (rests-at ?o ?s))
    :effect (and (not (rests-at ?o ?s)) (in-pack ?o)))

  (:action examine
    :parameters (?who - player ?f - feature ?s - site)
    :precondition (and (is-at ?who ?s) (feature-at ?f ?s) (not (examined ?f)))
    :effect (examined ?f))

  (:action photograph
    :parameters (?who - player ?f - feature ?s - site)
    :precondition (and (is-at ?who ?s) (feature-at ?f ?s) (in-pack camera)
                       (not (photographed ?f)))
    :effect (photographed ?f))

  (:action excavate
    :parameters (?who - player)
    :precondition (and (is-at ?who trench) (in-pack shovel) (not (stairs-found)))
    :effect (and (stairs-found) (path trench antechamber) (path antechamber trench)))

  (:action light-lamp
    :parameters ()
    :precondition (and (in-pack oil-lamp) (not (lamp-lit)))
    :effect (lamp-lit))

  (:action drink-water
    :parameters ()
    :precondition (and (in-pack canteen) (not (canteen-empty)))
    :effect (canteen-empty))

  (:action break-seal
    :parameters (?who - player)
    :precondition (and (is-at ?who antechamber) (in-pack chisel) (lamp-lit)
                       (not (seal-broken)))
    :effect (and (seal-broken)
                 (path antechamber burial-chamber)
                 (path burial-chamber antechamber)))

  (:action open-sarcophagus
    :parameters (?who - player)
    :precondition (and (is-at ?who burial-chamber) (not (lid-off)))
    :effect (and (lid-off) (rests-at gold-mask burial-chamber)))

  (:action show
    :parameters (?who - player ?r - relic ?n - npc ?s - site)
    :precondition (and (is-at ?who ?s) (is-at ?n ?s) (in-pack ?r) (not (shown ?r ?n)))
    :effect (shown ?r ?n))

  (:action pay
    :parameters (?who - player ?n - npc ?s - site)
    :precondition (and (is-at ?who ?s) (is-at ?n ?s) (hired-hand ?n) (not (paid ?n)))
    :effect (paid ?n)))
