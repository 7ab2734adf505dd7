(define (problem the-sealed-tomb)
  (:domain valley-dig)
  (:objects
    archaeologist - player
    professor-hale foreman-yusuf - npc
    base-camp supply-tent - site
    scarab-amulet papyrus-scroll - relic
    hieroglyphs jackal-statue - feature)
  (:init
    (is-at archaeologist supply-tent)
    (is-at professor-hale base-camp)
    (is-at foreman-yusuf trench)
    (hired-hand foreman-yusuf)
    (path supply-tent base-camp) (path base-camp supply-tent)
    (path base-camp trench) (path trench base-camp)
    (rests-at shovel supply-tent) (rests-at chisel supply-tent)
    (rests-at oil-lamp supply-tent)
    (in-pack camera) (in-pack canteen)
    (rests-at scarab-amulet antechamber) (rests-at papyrus-scroll burial-chamber)
    (feature-at hieroglyphs antechamber) (feature-at jackal-statue burial-chamber))
  (:goal (and (shown gold-mask professor-hale) (photographed hieroglyphs))))
