(define (problem comet)
  (:domain observatory)
  (:objects square shop well - room
            baker - person
            tin - box
            red-potion blue-potion tin-key - thing)
  (:init
    (located me square) (located baker shop)
    (path square shop) (path shop square) (chute square well)
    (lying red-potion square) (lying blue-potion square)
    (lying tin square) (closed tin) (within tin-key tin)
    (drinkable red-potion) (drinkable blue-potion) (fragile red-potion))
  (:goal (and (holds baker tin-key) (located me well))))
