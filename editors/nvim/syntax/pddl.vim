" Names get their colours from the language server.
if exists('b:current_syntax')
  finish
endif

syntax case ignore
syntax keyword pddlOperator and or not imply forall exists when either
syntax keyword pddlKeyword define
syntax match pddlKeyword /:\k\+/
syntax match pddlVariable /?\k\+/
syntax match pddlString /"[^"]*"/
syntax match pddlComment /;.*/ contains=@Spell

highlight default link pddlOperator Conditional
highlight default link pddlKeyword Keyword
highlight default link pddlVariable Identifier
highlight default link pddlString String
highlight default link pddlComment Comment

let b:current_syntax = 'pddl'
