vim.cmd.runtime('ftplugin/pddl.lua')
