(define (problem one-night)
  (:domain haunted-hotel)
  (:objects guest - player
            night-porter - npc
            kitchen landing - room
            umbrella - item)
  (:init (in-room guest lobby) (in-room night-porter lobby) (in-room grey-lady attic)
         (passage lobby ballroom) (passage ballroom lobby)
         (passage lobby kitchen) (passage kitchen lobby)
         (passage kitchen cellar) (passage cellar kitchen)
         (passage lobby landing) (passage landing lobby)
         (passage landing attic) (passage attic landing)
         (locked attic)
         (lies-in candle lobby) (lies-in umbrella lobby)
         (lies-in matches kitchen) (lies-in salt kitchen)
         (lies-in wedding-photograph ballroom))
  (:goal (ghost-at-rest)))
