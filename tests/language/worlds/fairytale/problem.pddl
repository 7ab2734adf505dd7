(define (problem the-millers-daughter)
  (:domain fairytale)
  (:objects
    greta - player
    old-witch frog - npc
    cottage dark-forest witch-hut - place
    honey-cake red-apple - thing)
  (:init
    (located greta cottage)
    (located old-witch witch-hut)
    (located frog wishing-well)
    (enchanted frog)
    (wants old-witch honey-cake)
    (path cottage garden) (path garden cottage)
    (path cottage dark-forest) (path dark-forest cottage)
    (path garden wishing-well) (path wishing-well garden)
    (path dark-forest witch-hut) (path witch-hut dark-forest)
    (path tower garden)
    (holds greta silver-coin)
    (located honey-cake cottage)
    (located bucket cottage)
    (located red-apple dark-forest)
    (located magic-bean witch-hut)
    (located iron-key tower)
    (located golden-harp tower)
    (edible honey-cake)
    (edible red-apple)
    (edible magic-bean))
  (:goal (and (not (enchanted frog)) (asleep old-witch))))
