(define (problem gala_night)
  (:domain embassy_job)
  (:objects agent_wren - player
            ambassador_volkov guard - npc
            reception_hall cloakroom corridor - area
            wall_safe briefcase - container
            secret_treaty guest_list - document
            champagne - drink)
  (:init (located agent_wren reception_hall) (located ambassador_volkov reception_hall)
         (located guard security_room)
         (adjacent reception_hall cloakroom) (adjacent cloakroom reception_hall)
         (adjacent reception_hall corridor) (adjacent corridor reception_hall)
         (adjacent reception_hall courtyard) (adjacent courtyard reception_hall)
         (adjacent corridor study) (adjacent study corridor)
         (adjacent corridor security_room) (adjacent security_room corridor)
         (has agent_wren mini_camera) (has agent_wren lockpick)
         (thing_at champagne reception_hall) (thing_at guest_list reception_hall)
         (stands_in briefcase cloakroom) (stands_in wall_safe study) (is_locked wall_safe)
         (inside wire_cutters briefcase) (inside sleeping_pills briefcase)
         (inside secret_treaty wall_safe))
  (:goal (and (photographed secret_treaty) (extracted))))
