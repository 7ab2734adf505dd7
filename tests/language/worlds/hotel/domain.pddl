(define (domain haunted_hotel)
  (:requirements :strips :typing :negative-preconditions)
  (:types
    room thing furniture being - object
    player npc - being)
  (:constants
    lobby ballroom boiler_room room_13 upstairs_hall - room
    candle brass_key love_letter wedding_ring crowbar - thing
    grey_lady - npc)
  (:predicates
    (in_room ?b - being ?r - room)
    (door ?a ?b - room)
    (locked ?r - room)
    (item_in ?t - thing ?r - room)
    (carrying ?b - being ?t - thing)
    (stands_in ?f - furniture ?r - room)
    (inside ?t - thing ?f - furniture)
    (opened ?f - furniture)
    (spoke_with ?n - npc)
    (bell_rung)
    (letter_read)
    (mirror_broken)
    (piano_played))

  (:action move
    :parameters (?p - player ?a ?b - room)
    :precondition (and (in_room ?p ?a) (door ?a ?b) (not (locked ?b)))
    :effect (and (not (in_room ?p ?a)) (in_room ?p ?b)))

  (:action take
    :parameters (?p - player ?t - thing ?r - room)
    :precondition (and (in_room ?p ?r) (item_in ?t ?r))
    :effect (and (not (item_in ?t ?r)) (carrying ?p ?t)))

  (:action open
    :parameters (?p - player ?f - furniture ?r - room)
    :precondition (and (in_room ?p ?r) (stands_in ?f ?r) (not (opened ?f)))
    :effect (opened ?f))

  (:action take_from
    :parameters (?p - player ?t - thing ?f - furniture ?r - room)
    :precondition (and (in_room ?p ?r) (stands_in ?f ?r) (opened ?f) (inside ?t ?f))
    :effect (and (not (inside ?t ?f)) (carrying ?p ?t)))

  (:action talk_to
    :parameters (?p - player ?n - npc ?r - room)
    :precondition (and (in_room ?p ?r) (in_room ?n ?r) (not (spoke_with ?n)))
    :effect (spoke_with ?n))

  (:action hand_over
    :parameters (?p - player ?t - thing ?n - npc ?r - room)
    :precondition (and (in_room ?p ?r) (in_room ?n ?r) (carrying ?p ?t))
    :effect (and (not (carrying ?p ?t)) (carrying ?n ?t)))

  (:action ring_bell
    :parameters (?p - player)
    :precondition (and (in_room ?p lobby) (not (bell_rung)))
    :effect (bell_rung))

  (:action unlock_room_13
    :parameters (?p - player)
    :precondition (and (in_room ?p upstairs_hall) (carrying ?p brass_key) (locked room_13))
    :effect (not (locked room_13)))

  (:action read_letter
    :parameters (?p - player)
    :precondition (and (carrying ?p love_letter) (not (letter_read)))
    :effect (letter_read))

  (:action incinerate
    :parameters (?p - player ?t - thing)
    :precondition (and (in_room ?p boiler_room) (carrying ?p ?t))
    :effect (not (carrying ?p ?t)))

  (:action smash_mirror
    :parameters (?p - player)
    :precondition (and (in_room ?p room_13) (carrying ?p crowbar) (not (mirror_broken)))
    :effect (and (mirror_broken) (item_in wedding_ring room_13)))

  (:action play_piano
    :parameters (?p - player)
    :precondition (and (in_room ?p ballroom) (not (piano_played)))
    :effect (piano_played)))
