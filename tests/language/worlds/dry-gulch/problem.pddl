(define (problem spring-the-doc)
  (:domain dry-gulch)
  (:objects
    drifter - player
    main-street livery-stable - place
    silver-spurs saddle horseshoe lasso - item)
  (:init
    (at drifter main-street) (at deputy jail) (at doc jail)
    (jailed doc)
    (= (dollars drifter) 3)
    (trail main-street saloon) (trail saloon main-street)
    (trail main-street general-store) (trail general-store main-street)
    (trail main-street jail) (trail jail main-street)
    (trail main-street bank) (trail bank main-street)
    (trail main-street livery-stable) (trail livery-stable main-street)
    (lying-at whiskey saloon) (lying-at matches saloon)
    (lying-at saddle livery-stable) (lying-at horseshoe livery-stable)
    (has drifter silver-spurs) (has deputy cell-key)
    (for-sale dynamite) (for-sale lasso)
    (valuable silver-spurs) (valuable saddle))
  (:goal (and (not (jailed doc)) (poster-burned))))
