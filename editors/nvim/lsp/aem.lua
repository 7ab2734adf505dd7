---@type vim.lsp.Config
return {
  cmd = { 'aem', 'lsp' },
  filetypes = { 'pddl', 'plan' },
  root_markers = { 'aem.toml', '.git' },
  on_attach = function(_, buffer)
    if vim.g.aem_decorations ~= false then
      vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
      vim.lsp.codelens.enable(true, { bufnr = buffer })
    end
  end,
}
