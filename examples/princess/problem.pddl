(define (problem return-the-crown)
  (:domain princess)
  (:objects hero - player
            locksmith princess - npc
            coin - money
            crown - treasure
            forest house shop bakery tower - place)
  (:init
    (at hero forest) (at locksmith shop) (at princess tower)
    (has hero crown) (locked tower)
    (lies coin house) (lies screwdriver house) (lies lockpick shop) (sells locksmith lockpick)
    (burning shop) (burning bakery)
    (path forest tower) (path tower forest)
    (path forest house) (path house forest)
    (path forest shop) (path shop forest)
    (path shop bakery) (path bakery shop)
    (intends locksmith (not (burning shop)))
    (intends princess (at princess forest))
    (intends princess (has princess crown)))
  (:goal (and (has princess crown) (at princess forest))))
