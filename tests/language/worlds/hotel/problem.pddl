(define (problem the_last_guest)
  (:domain haunted_hotel)
  (:objects
    guest - player
    night_porter - npc
    kitchen - room
    rag_doll - thing
    steamer_trunk wardrobe - furniture)
  (:init
    (in_room guest lobby) (in_room night_porter lobby) (in_room grey_lady ballroom)
    (door lobby ballroom) (door ballroom lobby)
    (door lobby kitchen) (door kitchen lobby)
    (door kitchen boiler_room) (door boiler_room kitchen)
    (door lobby upstairs_hall) (door upstairs_hall lobby)
    (door upstairs_hall room_13) (door room_13 upstairs_hall)
    (locked room_13)
    (item_in brass_key lobby) (item_in candle kitchen) (item_in crowbar boiler_room)
    (stands_in steamer_trunk upstairs_hall) (stands_in wardrobe room_13)
    (inside love_letter steamer_trunk) (inside rag_doll steamer_trunk))
  (:goal (and (letter_read) (carrying grey_lady wedding_ring))))
