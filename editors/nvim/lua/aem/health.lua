local M = {}

function M.check()
  vim.health.start('aem')
  if vim.fn.has('nvim-0.12') == 0 then
    return vim.health.error('Neovim 0.12 or later is needed')
  end
  local program = require('aem')
  local path = program.find()
  if not path then
    return vim.health.error(program.not_found)
  end
  local version = vim.system({ path, '--version' }, { text = true }):wait()
  if version.code ~= 0 then
    return vim.health.error(('%s does not run: %s'):format(path, version.stderr))
  end
  vim.health.ok(('%s, at %s'):format(vim.trim(version.stdout), path))
  if vim.lsp.is_enabled('aem') then
    vim.health.ok(('enabled; servers running: %d'):format(#vim.lsp.get_clients({ name = 'aem' })))
  else
    vim.health.warn('not enabled', "Call vim.lsp.enable('aem')")
  end
end

return M
