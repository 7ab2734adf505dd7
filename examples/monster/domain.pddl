; Whenever hero and monster meet, one of them dies: the sword decides which.
(define (domain monster)
  (:requirements :strips :typing :negative-preconditions :conditional-effects)
  (:types player monster - character
          cell character)
  (:predicates
    (at ?c - character ?x - cell)
    (alive ?c - character)
    (adjacent ?from - cell ?to - cell)
    (sword-at ?x - cell)
    (armed ?p - player))

  (:action walk
    :parameters (?p - player ?from - cell ?to - cell)
    :precondition (and (alive ?p) (at ?p ?from) (adjacent ?from ?to))
    :effect (and (not (at ?p ?from)) (at ?p ?to)
                 (forall (?m - monster)
                   (and (when (and (alive ?m) (at ?m ?to) (armed ?p)) (not (alive ?m)))
                        (when (and (alive ?m) (at ?m ?to) (not (armed ?p))) (not (alive ?p)))))))

  (:action prowl
    :parameters (?m - monster ?from - cell ?to - cell)
    :precondition (and (alive ?m) (at ?m ?from) (adjacent ?from ?to))
    :effect (and (not (at ?m ?from)) (at ?m ?to)
                 (forall (?p - player)
                   (and (when (and (at ?p ?to) (armed ?p)) (not (alive ?m)))
                        (when (and (at ?p ?to) (not (armed ?p))) (not (alive ?p)))))))

  (:action take-sword
    :parameters (?p - player ?x - cell)
    :precondition (and (alive ?p) (at ?p ?x) (sword-at ?x))
    :effect (and (not (sword-at ?x)) (armed ?p))))
