local M = {}

M.not_found = 'The aem program was not found. To install it, run this in a checkout of aem: '
  .. 'cargo install --path server'

---@return string? path of the program that the configuration names
function M.find()
  local path = vim.fn.exepath(vim.lsp.config.aem.cmd[1])
  return path ~= '' and path or nil
end

return M
