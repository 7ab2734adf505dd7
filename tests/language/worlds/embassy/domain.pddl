(define (domain embassy_job)
  (:requirements :strips :typing :negative-preconditions)
  (:types area thing container agent - object
          player npc - agent
          document gear drink - thing)
  (:constants security_room study courtyard - area
              mini_camera lockpick wire_cutters sleeping_pills - gear)
  (:predicates (located ?a - agent ?l - area) (thing_at ?t - thing ?l - area)
               (has ?a - agent ?t - thing) (adjacent ?a ?b - area)
               (stands_in ?c - container ?l - area) (inside ?t - thing ?c - container)
               (is_open ?c - container) (is_locked ?c - container)
               (photographed ?d - document) (drugged ?d - drink) (asleep ?n - npc)
               (alarm_cut) (extracted))

  (:action move_to
    :parameters (?s - player ?a ?b - area)
    :precondition (and (located ?s ?a) (adjacent ?a ?b))
    :effect (and (not (located ?s ?a)) (located ?s ?b)))

  (:action grab
    :parameters (?s - player ?t - thing ?l - area)
    :precondition (and (located ?s ?l) (thing_at ?t ?l))
    :effect (and (not (thing_at ?t ?l)) (has ?s ?t)))

  (:action open_container
    :parameters (?s - player ?c - container ?l - area)
    :precondition (and (located ?s ?l) (stands_in ?c ?l) (not (is_open ?c)) (not (is_locked ?c)))
    :effect (is_open ?c))

  (:action crack_lock
    :parameters (?s - player ?c - container ?l - area)
    :precondition (and (located ?s ?l) (stands_in ?c ?l) (is_locked ?c)
                       (has ?s lockpick) (alarm_cut))
    :effect (and (not (is_locked ?c)) (is_open ?c)))

  (:action take_from
    :parameters (?s - player ?t - thing ?c - container ?l - area)
    :precondition (and (located ?s ?l) (stands_in ?c ?l) (is_open ?c) (inside ?t ?c))
    :effect (and (not (inside ?t ?c)) (has ?s ?t)))

  (:action photograph
    :parameters (?s - player ?d - document)
    :precondition (and (has ?s ?d) (has ?s mini_camera) (not (photographed ?d)))
    :effect (photographed ?d))

  (:action shred
    :parameters (?s - player ?d - document)
    :precondition (and (located ?s study) (has ?s ?d))
    :effect (not (has ?s ?d)))

  (:action spike_drink
    :parameters (?s - player ?d - drink)
    :precondition (and (has ?s ?d) (has ?s sleeping_pills))
    :effect (and (drugged ?d) (not (has ?s sleeping_pills))))

  (:action serve_drink
    :parameters (?s - player ?d - drink ?n - npc ?l - area)
    :precondition (and (located ?s ?l) (located ?n ?l) (has ?s ?d) (drugged ?d))
    :effect (and (not (has ?s ?d)) (asleep ?n)))

  (:action cut_alarm_wire
    :parameters (?s - player ?n - npc)
    :precondition (and (located ?s security_room) (located ?n security_room) (asleep ?n)
                       (has ?s wire_cutters) (not (alarm_cut)))
    :effect (alarm_cut))

  (:action signal_driver
    :parameters (?s - player)
    :precondition (and (located ?s courtyard) (not (extracted)))
    :effect (extracted)))
