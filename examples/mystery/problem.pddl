; The lighthouse keeper is missing, and a bell tolls under the bay.
(define (problem the-drowned-bell)
  (:domain mystery)
  (:objects visitor - player
            ferryman chandler - npc
            square inn quay shop archive chapel crypt manor study lighthouse - place
            rum ticket iron-key locket logbook charm tide-chart - item
            portrait lamp - sight
            ledger register clippings - document
            strongbox tomb - container
            wreck daughter keeper - topic
            bell-rope rowboat - mechanism)
  (:init
    (at visitor square) (at ferryman quay) (at chandler shop)
    (way square inn) (way square quay) (way square shop) (way square archive) (way square chapel)
    (way square manor) (way chapel crypt) (way manor study) (way quay lighthouse)

    (lies strongbox study) (lies ledger manor) (clue strongbox strongbox) (clue ledger strongbox)
    (lies tide-chart study) (inside tide-chart strongbox)
    (lies lamp lighthouse) (lies bell-rope lighthouse)
    (clue lamp bell-rope) (price tide-chart bell-rope) (wants chandler tide-chart)
    (sells chandler charm)

    (lies portrait manor) (lies locket study) (lies clippings archive)
    (lies ticket inn) (lies register archive) (key-to ticket register)
    (lies iron-key chapel) (lies tomb crypt) (key-to iron-key tomb)
    (lies logbook crypt) (inside logbook tomb)
    (lies rum inn) (wants ferryman rum) (wants ferryman logbook) (wants ferryman charm)
    (price rum logbook) (price rum charm)
    (knows-about ferryman wreck) (knows-about ferryman daughter) (knows-about ferryman keeper)
    (price rum wreck) (price rum daughter) (price rum keeper) (clue tomb keeper)
    (lies rowboat quay) (price charm rowboat) (clue keeper rowboat)))
