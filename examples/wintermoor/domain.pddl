; The Light of Wintermoor. A courier must light the signal beyond the ravine, and can go wrong in five ways.
; The villagers can save her from each: some at the last moment, some only if they set out long before.
(define (domain wintermoor)
  (:requirements :adl :numeric-fluents)
  (:types player npc - character
          character room item)
  (:constants
    gate lane mill green inn kitchen pantry cellar market smithy forge chapel belfry graveyard
    well-yard meadow fold wood clearing camp ravine hut ledge pass tower-foot tower-top - room
    brass-key tower-key tinderbox oil herb loaf salve bell-rope ribbon whistle candle horseshoe
    hymnal ladle pinecone tankard - item
    cook smith pedlar goatherd woodcutter - npc)
  (:predicates
    (at ?c - character ?r - room)
    (path ?from ?to - room)
    (locked ?from ?to - room ?k - item)
    (lies ?i - item ?r - room)
    (has ?p - player ?i - item)
    (roams ?n - npc ?r - room)
    (for-sale ?i - item)
    (trinket ?i - item)
    (spans ?from ?to - room)
    (dog-fed)
    (goat-loose)
    (well-open)
    (has-lid)
    (has-timber)
    (has-flour)
    (flour-left)
    (bridge-sound)
    (bridge-fallen)
    (hermit-cured)
    (lamp-filled)
    (signal-lit))
  (:functions (coins) (price ?i - item))

  (:action walk
    :parameters (?p - player ?from ?to - room)
    :precondition (and (at ?p ?from) (path ?from ?to))
    :effect (and (not (at ?p ?from)) (at ?p ?to)))

  (:action take
    :parameters (?p - player ?i - item ?r - room)
    :precondition (and (at ?p ?r) (lies ?i ?r))
    :effect (and (not (lies ?i ?r)) (has ?p ?i)))

  (:action drop
    :parameters (?p - player ?i - item ?r - room)
    :precondition (and (at ?p ?r) (has ?p ?i))
    :effect (and (not (has ?p ?i)) (lies ?i ?r)))

  (:action unlock
    :parameters (?p - player ?k - item ?from ?to - room)
    :precondition (and (at ?p ?from) (has ?p ?k) (locked ?from ?to ?k))
    :effect (and (not (locked ?from ?to ?k)) (path ?from ?to) (path ?to ?from)))

  (:action feed-dog
    :parameters (?p - player)
    :precondition (and (at ?p meadow) (has ?p loaf) (not (dog-fed)))
    :effect (and (not (has ?p loaf)) (dog-fed) (path meadow wood) (path wood meadow)))

  (:action grind-herb
    :parameters (?p - player)
    :precondition (and (at ?p mill) (has ?p herb))
    :effect (and (not (has ?p herb)) (has ?p salve)))

  (:action cure-hermit
    :parameters (?p - player)
    :precondition (and (at ?p hut) (has ?p salve))
    :effect (and (not (has ?p salve)) (hermit-cured) (has ?p brass-key)))

  (:action fill-lamp
    :parameters (?p - player)
    :precondition (and (at ?p tower-top) (has ?p oil))
    :effect (and (not (has ?p oil)) (lamp-filled)))

  (:action light-signal
    :parameters (?p - player)
    :precondition (and (at ?p tower-top) (lamp-filled) (has ?p tinderbox))
    :effect (signal-lit))

  ; A trinket leaves too little for the oil, unless the pedlar has packed it away.
  (:action buy
    :parameters (?p - player ?i - item)
    :precondition (and (at ?p market) (for-sale ?i) (>= (coins) (price ?i)))
    :effect (and (not (for-sale ?i)) (has ?p ?i) (decrease (coins) (price ?i))))

  (:action pack-away
    :parameters (?i - item)
    :precondition (and (at pedlar market) (for-sale ?i) (trinket ?i))
    :effect (not (for-sale ?i)))

  ; The goat eats the hermit's salve, unless it has been penned.
  (:action feed-goat
    :parameters (?p - player)
    :precondition (and (at ?p meadow) (goat-loose) (has ?p salve))
    :effect (not (has ?p salve)))

  (:action pen-goat
    :parameters ()
    :precondition (and (at goatherd meadow) (goat-loose))
    :effect (not (goat-loose)))

  ; The loaf is for the dog. If it is eaten, the cook has flour for one more.
  (:action eat-loaf
    :parameters (?p - player)
    :precondition (has ?p loaf)
    :effect (not (has ?p loaf)))

  (:action fetch-flour
    :parameters ()
    :precondition (and (at cook pantry) (flour-left))
    :effect (and (not (flour-left)) (has-flour)))

  (:action bake
    :parameters (?p - player)
    :precondition (and (at cook kitchen)
                       (has-flour)
                       (not (has ?p loaf))
                       (forall (?r - room) (not (lies loaf ?r))))
    :effect (and (not (has-flour)) (lies loaf kitchen)))

  ; Nothing comes back from the well. The smith has a lid for it, and needs seven moves.
  (:action toss
    :parameters (?p - player ?i - item)
    :precondition (and (at ?p well-yard) (well-open) (has ?p ?i))
    :effect (not (has ?p ?i)))

  (:action fetch-lid
    :parameters ()
    :precondition (and (at smith forge) (well-open) (not (has-lid)))
    :effect (has-lid))

  (:action cover-well
    :parameters ()
    :precondition (and (at smith well-yard) (has-lid))
    :effect (and (not (has-lid)) (not (well-open))))

  ; The bridge falls behind whoever crosses, unless the woodcutter has shored it up.
  (:action cross
    :parameters (?p - player ?from ?to - room)
    :precondition (and (at ?p ?from) (spans ?from ?to) (not (bridge-fallen)))
    :effect (and (not (at ?p ?from)) (at ?p ?to) (when (not (bridge-sound)) (bridge-fallen))))

  (:action cut-timber
    :parameters ()
    :precondition (and (at woodcutter camp) (not (has-timber)) (not (bridge-sound)))
    :effect (has-timber))

  (:action shore-bridge
    :parameters ()
    :precondition (and (at woodcutter ravine) (has-timber) (not (bridge-fallen)))
    :effect (and (not (has-timber)) (bridge-sound)))

  (:action wander
    :parameters (?n - npc ?from ?to - room)
    :precondition (and (at ?n ?from) (path ?from ?to) (roams ?n ?to))
    :effect (and (not (at ?n ?from)) (at ?n ?to))))
