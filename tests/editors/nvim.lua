-- Real Neovim with the plugin and the server: nvim --clean --headless -l tests/editors/nvim.lua

local folder = vim.fn.tempname() .. ' é'
vim.fn.mkdir(folder, 'p')
for _, name in ipairs({ 'domain.pddl', 'problem.pddl' }) do
  vim.uv.fs_copyfile('examples/office/' .. name, folder .. '/' .. name)
end
vim.opt.runtimepath:append(vim.fn.getcwd() .. '/editors/nvim')
vim.cmd('filetype plugin on | runtime plugin/aem.lua')

local passed = 0

local function eventually(what, is_so)
  assert(vim.wait(60000, is_so, 10), 'never saw ' .. what)
  passed = passed + 1
end

local function finding(code)
  return vim.iter(vim.diagnostic.get(0)):find(function(it)
    return it.code == code
  end)
end

local function apply(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title == title
    end,
  })
end

local function shown_in_a_window(text)
  return vim.iter(vim.api.nvim_list_wins()):any(function(window)
    local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)
    return table.concat(lines, '\n'):find(text, 1, true) ~= nil
  end)
end

local function hover_shows(line, column, text)
  vim.api.nvim_win_set_cursor(0, { line, column })
  vim.lsp.buf.hover()
  eventually('a hover with ' .. text, function()
    return shown_in_a_window(text)
  end)
  vim.cmd.fclose({ bang = true })
end

vim.cmd.edit(vim.fn.fnameescape(folder .. '/domain.pddl'))
eventually('the dead-end on `burn`', function()
  return finding('dead-end') and finding('dead-end').lnum == 28
end)
eventually("the owners' hints", function()
  return #vim.lsp.inlay_hint.get({ bufnr = 0 }) == 5
end)
hover_shows(29, 12, '1 can lead into a dead-end')

vim.lsp.buf.rename('torch')
eventually('the new name', function()
  return finding('dead-end') and vim.startswith(finding('dead-end').message, '`(torch ')
end)

apply('Open the witness as a plan')
eventually('the witness, with its last step marked', function()
  return vim.bo.filetype == 'plan' and finding('dead-end-step') ~= nil
end)
hover_shows(7, 2, '- (has visitor brass-key)')

eventually('the value after each step', function()
  local hints = vim.lsp.inlay_hint.get({ bufnr = 0 })
  return #hints == 4 and hints[4].inlay_hint.label == '-100.0 (exact)'
end)
hover_shows(4, 2, 'Mediation plan')
hover_shows(4, 2, 'Value 71.6 (exact)')

vim.cmd.edit(vim.fn.fnameescape(folder .. '/problem.pddl'))
local shown_message = ''
vim.lsp.handlers['window/showMessage'] = function(_, shown)
  shown_message = shown.message
end
eventually('the lens that trains', function()
  return vim.iter(vim.lsp.codelens.get({ bufnr = 0 })):any(function(it)
    return it.lens.command.title == 'Train experience manager'
  end)
end)
apply('Train experience manager')
assert(vim.wait(150000, function()
  return shown_message ~= ''
end, 100) and shown_message:find('is trained'), shown_message)
hover_shows(7, 4, 'Value 71.1 (exact)** and **71.')
hover_shows(7, 4, 'The learned manager prefers')

vim.cmd.edit(vim.fn.fnameescape(folder .. '/domain.pddl'))
vim.api.nvim_win_set_cursor(0, { 29, 12 })
local is_repaired = false
for _ = 1, 100 do
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      is_repaired = is_repaired or vim.startswith(action.title, 'Forbid `torch`')
      return vim.startswith(action.title, 'Forbid `torch`')
    end,
  })
  if vim.wait(500, function()
    return is_repaired
  end) then
    break
  end
end
eventually('the guard, and no finding', function()
  return shown_in_a_window('(door lounge office)') and #vim.diagnostic.get(0) == 0
end)

local witness = folder .. '/problem-dead-end.plan'
vim.cmd('hide edit ' .. vim.fn.fnameescape(witness))
eventually('that the witness is mended', function()
  return finding('outdated-witness') and finding('outdated-witness').message:find('is mended')
end)
vim.api.nvim_win_set_cursor(0, { 7, 2 })
apply('Delete this witness')
eventually('the witness gone', function()
  return vim.uv.fs_stat(witness) == nil
end)
vim.cmd.buffer(vim.fn.bufnr(folder .. '/domain.pddl'))

vim.cmd('silent checkhealth aem')
eventually('a healthy plugin', function()
  return shown_in_a_window('enabled; servers running') and not shown_in_a_window('ERROR')
end)
vim.cmd('help aem-setup')

io.stdout:write(('\nnvim: %d passed, 0 failed\n'):format(passed))
