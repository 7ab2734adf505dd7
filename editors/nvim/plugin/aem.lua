vim.filetype.add({ extension = { pddl = 'pddl', hddl = 'pddl', story = 'pddl', plan = 'plan' } })

if vim.fn.has('nvim-0.12') == 1 and vim.g.aem_autostart ~= false then
  vim.lsp.enable('aem')
  vim.api.nvim_create_autocmd('FileType', {
    pattern = { 'pddl', 'plan' },
    once = true,
    callback = function()
      local program = require('aem')
      if not program.find() then
        vim.notify(program.not_found, vim.log.levels.WARN)
      end
    end,
  })
end
