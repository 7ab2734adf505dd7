;; One night at the Marlowe house.
(define (domain heist)
  (:requirements :strips :typing :negative-preconditions)
  (:types
    room loot container person - object
    player npc - person)
  (:constants
    back_alley basement - room
    wire_cutters stethoscope crowbar cash_envelope ruby_necklace - loot
    wall_safe display_case - container)
  (:predicates
    (in_room ?who - person ?r - room)
    (lies_in ?x - loot ?r - room)
    (stands_in ?c - container ?r - room)
    (inside ?x - loot ?c - container)
    (has ?who - person ?x - loot)
    (doorway ?a ?b - room)
    (is_open ?c - container)
    (is_locked ?c - container)
    (corrupt ?n - npc)
    (paid_off ?n - npc)
    (unconscious ?n - npc)
    (alarm_dead)
    (escaped))

  (:action sneak
    :parameters (?me - player ?from ?to - room)
    :precondition (and (in_room ?me ?from) (doorway ?from ?to))
    :effect (and (not (in_room ?me ?from)) (in_room ?me ?to)))

  (:action grab
    :parameters (?me - player ?x - loot ?r - room)
    :precondition (and (in_room ?me ?r) (lies_in ?x ?r))
    :effect (and (not (lies_in ?x ?r)) (has ?me ?x)))

  (:action open_container
    :parameters (?me - player ?c - container ?r - room)
    :precondition (and (in_room ?me ?r) (stands_in ?c ?r)
                       (not (is_locked ?c)) (not (is_open ?c)))
    :effect (is_open ?c))

  (:action take_from
    :parameters (?me - player ?x - loot ?c - container ?r - room)
    :precondition (and (in_room ?me ?r) (stands_in ?c ?r) (is_open ?c) (inside ?x ?c))
    :effect (and (not (inside ?x ?c)) (has ?me ?x)))

  (:action hand_over
    :parameters (?me - player ?x - loot ?n - npc ?r - room)
    :precondition (and (in_room ?me ?r) (in_room ?n ?r) (has ?me ?x)
                       (not (corrupt ?n)))
    :effect (and (not (has ?me ?x)) (has ?n ?x)))

  (:action bribe
    :parameters (?me - player ?n - npc ?r - room)
    :precondition (and (in_room ?me ?r) (in_room ?n ?r) (corrupt ?n)
                       (not (unconscious ?n)) (has ?me cash_envelope))
    :effect (and (not (has ?me cash_envelope)) (paid_off ?n)))

  (:action knock_out
    :parameters (?me - player ?n - npc ?r - room)
    :precondition (and (in_room ?me ?r) (in_room ?n ?r) (corrupt ?n)
                       (not (unconscious ?n)) (has ?me crowbar))
    :effect (unconscious ?n))

  (:action cut_alarm_wires
    :parameters (?me - player)
    :precondition (and (in_room ?me basement) (has ?me wire_cutters) (not (alarm_dead)))
    :effect (alarm_dead))

  (:action crack_safe
    :parameters (?me - player ?r - room)
    :precondition (and (in_room ?me ?r) (stands_in wall_safe ?r) (is_locked wall_safe)
                       (has ?me stethoscope) (alarm_dead))
    :effect (and (not (is_locked wall_safe)) (is_open wall_safe)))

  (:action smash_display_case
    :parameters (?me - player ?r - room)
    :precondition (and (in_room ?me ?r) (stands_in display_case ?r)
                       (is_locked display_case) (has ?me crowbar))
    :effect (and (not (is_locked display_case)) (is_open display_case)))

  (:action drive_away
    :parameters (?me - player)
    :precondition (and (in_room ?me back_alley) (has ?me ruby_necklace) (not (escaped)))
    :effect (escaped)))
