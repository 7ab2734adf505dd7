(define (domain observatory)
  (:requirements :adl)
  (:types room thing person box)
  (:constants me - person)
  (:predicates
    (located ?p - person ?r - room)
    (path ?a ?b - room)
    (chute ?a ?b - room)
    (lying ?t - (either thing box) ?r - room)
    (holds ?p - person ?t - thing)
    (within ?t - thing ?b - box)
    (closed ?b - box)
    (drinkable ?t - thing)
    (fragile ?t - thing))

  (:action walk
    :parameters (?a ?b - room)
    :precondition (and (located me ?a) (path ?a ?b))
    :effect (and (not (located me ?a)) (located me ?b)))

  (:action slide
    :parameters (?a ?b - room)
    :precondition (and (located me ?a) (chute ?a ?b))
    :effect (and (not (located me ?a)) (located me ?b)))

  (:action pick-up
    :parameters (?t - thing ?r - room)
    :precondition (and (located me ?r) (lying ?t ?r))
    :effect (and (holds me ?t) (not (lying ?t ?r))))

  (:action drop
    :parameters (?t - thing ?r - room)
    :precondition (and (located me ?r) (holds me ?t))
    :effect (and (not (holds me ?t)) (lying ?t ?r)))

  (:action open-box
    :parameters (?b - box ?r - room)
    :precondition (and (located me ?r) (lying ?b ?r) (closed ?b))
    :effect (not (closed ?b)))

  (:action take-out
    :parameters (?t - thing ?b - box ?r - room)
    :precondition (and (located me ?r) (lying ?b ?r) (not (closed ?b)) (within ?t ?b))
    :effect (and (holds me ?t) (not (within ?t ?b))))

  (:action put-in
    :parameters (?t - thing ?b - box ?r - room)
    :precondition (and (located me ?r) (lying ?b ?r) (not (closed ?b)) (holds me ?t))
    :effect (and (within ?t ?b) (not (holds me ?t))))

  (:action drink
    :parameters (?t - thing)
    :precondition (and (holds me ?t) (drinkable ?t))
    :effect (not (holds me ?t)))

  (:action smash
    :parameters (?t - thing)
    :precondition (and (holds me ?t) (fragile ?t))
    :effect (not (holds me ?t)))

  (:action give
    :parameters (?t - thing ?p - person ?r - room)
    :precondition (and (located me ?r) (located ?p ?r) (not (= ?p me)) (holds me ?t))
    :effect (and (not (holds me ?t)) (holds ?p ?t))))
