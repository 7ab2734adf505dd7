(define (problem express-to-trieste)
  (:domain night-train)
  (:objects traveller - player
            countess-orlova - npc
            corridor observation-lounge - car
            ham-sandwich newspaper pocket-watch cigars - item)
  (:init (at traveller sleeper) (at conductor corridor) (at countess-orlova observation-lounge)
         (coupled sleeper corridor) (coupled corridor sleeper)
         (coupled corridor dining-car) (coupled dining-car corridor)
         (coupled corridor baggage-car) (coupled baggage-car corridor)
         (coupled dining-car observation-lounge) (coupled observation-lounge dining-car)
         (restricted baggage-car)
         (item-at ticket sleeper) (item-at pocket-watch sleeper) (item-at crowbar baggage-car)
         (for-sale ham-sandwich) (for-sale newspaper) (for-sale cigars)
         (edible ham-sandwich)
         (= (coins) 7))
  (:goal (and (ticket-checked) (accused countess-orlova))))
