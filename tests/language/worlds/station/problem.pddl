(define (problem dark-station)
  (:domain station)
  (:objects
    cadet - player
    doctor-okafor - npc
    central-hub crew-quarters - module
    alien-sample - item)
  (:init
    (at cadet crew-quarters)
    (at doctor-okafor medbay)
    (injured doctor-okafor)
    (connected crew-quarters central-hub) (connected central-hub crew-quarters)
    (connected medbay central-hub) (connected central-hub medbay)
    (connected airlock central-hub) (connected central-hub airlock)
    (connected reactor-room central-hub) (connected central-hub reactor-room)
    (connected comms-bay central-hub) (connected central-hub comms-bay)
    (sealed reactor-room)
    (item-at keycard crew-quarters)
    (item-at wrench crew-quarters)
    (item-at fuse central-hub)
    (item-at medkit medbay)
    (item-at alien-sample medbay)
    (item-at spacesuit airlock))
  (:goal (and (signal-sent) (jettisoned alien-sample) (not (injured doctor-okafor)))))
