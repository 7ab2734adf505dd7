(define (problem marlowe_job)
  (:domain heist)
  (:objects
    thief - player
    vinnie night_guard - npc
    lobby gallery curators_office - room
    jade_statuette - loot
    duffel_bag - container)
  (:init
    (in_room thief back_alley)
    (in_room vinnie back_alley)
    (in_room night_guard lobby)
    (corrupt night_guard)
    (doorway back_alley basement) (doorway basement back_alley)
    (doorway basement lobby) (doorway lobby basement)
    (doorway lobby gallery) (doorway gallery lobby)
    (doorway gallery curators_office) (doorway curators_office gallery)
    (stands_in duffel_bag back_alley)
    (stands_in display_case gallery)
    (stands_in wall_safe curators_office)
    (is_locked display_case)
    (is_locked wall_safe)
    (has thief cash_envelope)
    (lies_in crowbar back_alley)
    (inside wire_cutters duffel_bag)
    (inside stethoscope duffel_bag)
    (inside jade_statuette display_case)
    (inside ruby_necklace wall_safe))
  (:goal (and (escaped) (has vinnie jade_statuette))))
