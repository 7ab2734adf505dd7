(define (domain fairytale)
  (:requirements :strips :typing :negative-preconditions)
  (:types
    place locatable - object
    being thing - locatable
    player npc - being)
  (:constants
    wishing-well garden tower - place
    silver-coin magic-bean bucket golden-harp iron-key - thing)
  (:predicates
    (located ?x - locatable ?l - place)
    (holds ?b - being ?t - thing)
    (path ?a - place ?b - place)
    (edible ?t - thing)
    (wants ?n - npc ?t - thing)
    (enchanted ?n - npc)
    (asleep ?n - npc)
    (bucket-full)
    (bean-planted)
    (beanstalk-grown)
    (wish-made))

  (:action walk
    :parameters (?who - player ?here - place ?there - place)
    :precondition (and (located ?who ?here) (path ?here ?there))
    :effect (and (not (located ?who ?here)) (located ?who ?there)))

  (:action take
    :parameters (?who - player ?what - thing ?here - place)
    :precondition (and (located ?who ?here) (located ?what ?here))
    :effect (and (not (located ?what ?here)) (holds ?who ?what)))

  (:action give
    :parameters (?who - player ?whom - npc ?what - thing ?here - place)
    :precondition (and (located ?who ?here) (located ?whom ?here) (holds ?who ?what))
    :effect (and (not (holds ?who ?what)) (holds ?whom ?what)))

  (:action eat
    :parameters (?who - player ?what - thing)
    :precondition (and (holds ?who ?what) (edible ?what))
    :effect (not (holds ?who ?what)))

  (:action fill-bucket
    :parameters (?who - player)
    :precondition (and (located ?who wishing-well) (holds ?who bucket) (not (bucket-full)))
    :effect (bucket-full))

  (:action toss-coin-in-well
    :parameters (?who - player)
    :precondition (and (located ?who wishing-well) (holds ?who silver-coin))
    :effect (and (not (holds ?who silver-coin)) (wish-made)))

  (:action plant-bean
    :parameters (?who - player)
    :precondition (and (located ?who garden) (holds ?who magic-bean))
    :effect (and (not (holds ?who magic-bean)) (bean-planted)))

  (:action water-bean
    :parameters (?who - player)
    :precondition (and (located ?who garden) (bean-planted) (holds ?who bucket)
                       (bucket-full) (not (beanstalk-grown)))
    :effect (and (not (bucket-full)) (beanstalk-grown)))

  (:action climb-beanstalk
    :parameters (?who - player)
    :precondition (and (located ?who garden) (beanstalk-grown))
    :effect (and (not (located ?who garden)) (located ?who tower)))

  (:action play-harp
    :parameters (?who - player ?listener - npc ?here - place)
    :precondition (and (located ?who ?here) (located ?listener ?here)
                       (holds ?who golden-harp) (not (asleep ?listener)))
    :effect (asleep ?listener))

  (:action kiss
    :parameters (?who - player ?whom - npc ?here - place)
    :precondition (and (located ?who ?here) (located ?whom ?here)
                       (enchanted ?whom) (wish-made))
    :effect (not (enchanted ?whom))))
