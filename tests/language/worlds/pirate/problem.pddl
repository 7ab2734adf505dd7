(define (problem mutiny)
  (:domain black-heron)
  (:objects
    cabin-boy - player
    captain-rook lady-isabel - npc
    great-cabin - location
    rum-bottle - gear)
  (:init
    (located cabin-boy main-deck)
    (located captain-rook great-cabin)
    (located lady-isabel cargo-hold)
    (chained lady-isabel)
    (adjacent main-deck great-cabin) (adjacent great-cabin main-deck)
    (adjacent main-deck galley) (adjacent galley main-deck)
    (adjacent main-deck gun-deck) (adjacent gun-deck main-deck)
    (adjacent gun-deck cargo-hold) (adjacent cargo-hold gun-deck)
    (rigging main-deck crows-nest) (rigging crows-nest main-deck)
    (stowed mop main-deck) (stowed spyglass crows-nest)
    (stowed biscuit galley) (stowed rum-bottle galley)
    (stowed cutlass great-cabin) (stowed sea-chart great-cabin)
    (stowed gunpowder cargo-hold))
  (:goal (and (not (chained lady-isabel)) (cannon-fired) (anchor-cut) (holding sea-chart))))
