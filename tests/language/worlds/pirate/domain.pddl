(define (domain black-heron)
  (:requirements :strips :typing :negative-preconditions)
  (:types
    location gear sailor - object
    player npc - sailor)
  (:constants
    main-deck gun-deck crows-nest galley cargo-hold - location
    cutlass gunpowder mop spyglass biscuit sea-chart - gear)
  (:predicates
    (located ?s - sailor ?l - location)
    (adjacent ?a ?b - location)
    (rigging ?a ?b - location)
    (stowed ?g - gear ?l - location)
    (holding ?g - gear)
    (chained ?n - npc)
    (cannon-loaded)
    (cannon-fired)
    (anchor-cut)
    (deck-clean)
    (flag-up)
    (parrot-fed))

  (:action go
    :parameters (?p - player ?a ?b - location)
    :precondition (and (located ?p ?a) (adjacent ?a ?b))
    :effect (and (not (located ?p ?a)) (located ?p ?b)))

  (:action climb
    :parameters (?p - player ?a ?b - location)
    :precondition (and (located ?p ?a) (rigging ?a ?b))
    :effect (and (not (located ?p ?a)) (located ?p ?b)))

  (:action grab
    :parameters (?p - player ?g - gear ?l - location)
    :precondition (and (located ?p ?l) (stowed ?g ?l))
    :effect (and (not (stowed ?g ?l)) (holding ?g)))

  (:action drop
    :parameters (?p - player ?g - gear ?l - location)
    :precondition (and (located ?p ?l) (holding ?g))
    :effect (and (stowed ?g ?l) (not (holding ?g))))

  (:action throw-overboard
    :parameters (?p - player ?g - gear)
    :precondition (and (located ?p main-deck) (holding ?g))
    :effect (not (holding ?g)))

  (:action swab-deck
    :parameters (?p - player)
    :precondition (and (located ?p main-deck) (holding mop) (not (deck-clean)))
    :effect (deck-clean))

  (:action cut-anchor-rope
    :parameters (?p - player)
    :precondition (and (located ?p main-deck) (holding cutlass) (not (anchor-cut)))
    :effect (anchor-cut))

  (:action load-cannon
    :parameters (?p - player)
    :precondition (and (located ?p gun-deck) (holding gunpowder))
    :effect (and (cannon-loaded) (not (holding gunpowder))))

  (:action fire-cannon
    :parameters (?p - player)
    :precondition (and (located ?p gun-deck) (cannon-loaded))
    :effect (and (cannon-fired) (not (cannon-loaded))))

  (:action hoist-flag
    :parameters (?p - player)
    :precondition (and (located ?p crows-nest) (not (flag-up)))
    :effect (flag-up))

  (:action feed-parrot
    :parameters (?p - player)
    :precondition (and (located ?p galley) (holding biscuit))
    :effect (and (parrot-fed) (not (holding biscuit))))

  (:action release
    :parameters (?p - player ?n - npc ?l - location)
    :precondition (and (located ?p ?l) (located ?n ?l) (chained ?n))
    :effect (not (chained ?n))))
