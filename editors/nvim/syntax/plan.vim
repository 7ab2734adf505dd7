runtime syntax/pddl.vim
