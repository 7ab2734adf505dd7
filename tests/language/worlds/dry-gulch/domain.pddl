(define (domain dry-gulch)
  (:requirements :strips :typing :negative-preconditions :numeric-fluents)
  (:types
    place item person - object
    player npc - person)
  (:constants
    saloon general-store jail bank - place
    dynamite matches whiskey cell-key - item
    deputy doc - npc)
  (:predicates
    (at ?c - person ?l - place)
    (trail ?a ?b - place)
    (lying-at ?i - item ?l - place)
    (has ?c - person ?i - item)
    (for-sale ?i - item)
    (valuable ?i - item)
    (asleep ?n - npc)
    (jailed ?n - npc)
    (safe-blown)
    (played-cards)
    (poster-burned))
  (:functions
    (dollars ?p - player))

  (:action walk
    :parameters (?p - player ?from ?to - place)
    :precondition (and (at ?p ?from) (trail ?from ?to))
    :effect (and (not (at ?p ?from)) (at ?p ?to)))

  (:action pick-up
    :parameters (?p - player ?i - item ?l - place)
    :precondition (and (at ?p ?l) (lying-at ?i ?l))
    :effect (and (not (lying-at ?i ?l)) (has ?p ?i)))

  (:action buy
    :parameters (?p - player ?i - item)
    :precondition (and (at ?p general-store) (for-sale ?i) (>= (dollars ?p) 3))
    :effect (and (not (for-sale ?i)) (has ?p ?i) (decrease (dollars ?p) 3)))

  (:action sell
    :parameters (?p - player ?i - item)
    :precondition (and (at ?p general-store) (has ?p ?i) (valuable ?i))
    :effect (and (not (has ?p ?i)) (increase (dollars ?p) 4)))

  (:action play-poker
    :parameters (?p - player)
    :precondition (and (at ?p saloon) (not (played-cards)) (>= (dollars ?p) 1))
    :effect (and (played-cards) (increase (dollars ?p) 3)))

  (:action drink-whiskey
    :parameters (?p - player)
    :precondition (has ?p whiskey)
    :effect (not (has ?p whiskey)))

  (:action give-whiskey
    :parameters (?p - player ?n - npc ?l - place)
    :precondition (and (at ?p ?l) (at ?n ?l) (has ?p whiskey) (not (asleep ?n)))
    :effect (and (not (has ?p whiskey)) (asleep ?n)))

  (:action steal
    :parameters (?p - player ?i - item ?n - npc ?l - place)
    :precondition (and (at ?p ?l) (at ?n ?l) (asleep ?n) (has ?n ?i))
    :effect (and (not (has ?n ?i)) (has ?p ?i)))

  (:action unlock-cell
    :parameters (?p - player)
    :precondition (and (at ?p jail) (has ?p cell-key) (jailed doc))
    :effect (not (jailed doc)))

  (:action burn-wanted-poster
    :parameters (?p - player)
    :precondition (and (at ?p jail) (has ?p matches) (not (poster-burned)))
    :effect (poster-burned))

  (:action blow-safe
    :parameters (?p - player)
    :precondition (and (at ?p bank) (has ?p dynamite) (has ?p matches))
    :effect (and (safe-blown) (not (has ?p dynamite)))))
