(define (story the-light-of-wintermoor)
  (:problem the-light)
  (:player isa)
  (:manager-actions pack-away pen-goat fetch-flour bake fetch-lid cover-well cut-timber shore-bridge))
