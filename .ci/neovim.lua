-- Run by .ci/neovim, in a repository that holds shared.gft and support.gft.

local function await(what, ready)
  assert(vim.wait(30000, ready, 10), 'timed out waiting for ' .. what)
  print('ok: ' .. what .. '\n')
end

-- go puts the cursor on the first match of a pattern.
local function go(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, 'c') > 0, 'no ' .. pattern)
end

local function hint(line)
  for _, found in ipairs(vim.lsp.inlay_hint.get({ bufnr = 0 })) do
    if found.inlay_hint.position.line == line then return found.inlay_hint.label end
  end
  return ''
end

vim.cmd.edit('support.gft')
local support = vim.api.nvim_get_current_buf()
await('the server', function() return #vim.lsp.get_clients({ bufnr = support }) == 1 end)
local client = vim.lsp.get_clients({ bufnr = support })[1]

vim.cmd([[%s/-> Writer/-> Writr/]])
await('a finding in the right place', function()
  local d = vim.diagnostic.get(support)[1]
  return d and d.code == 'SCOPE_UNDEFINED_REF' and vim.fn.getline(d.lnum + 1):sub(d.col + 1, d.end_col) == 'Writr'
end)
go('Writr')
vim.lsp.buf.code_action({ apply = true })
await('its quick fix', function() return #vim.diagnostic.get(support) == 0 end)

go('Sorter ->')
vim.lsp.buf.hover()
await('a hover with instructions and figures', function()
  local window = vim.b[support].lsp_floating_preview
  local text = window and table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false), '\n') or ''
  return text:find('Say how urgent', 1, true) and text:find('tokens, $', 1, true)
end)
await('colours', function()
  local token = (vim.lsp.semantic_tokens.get_at_pos() or {})[1]
  return token and token.type == 'class'
end)

await('hints', function() return hint(2):find('a call$') and hint(7):find('at worst$') end)
vim.cmd([[%s#9k/1k#9k/3k#]])
await('the change since the base', function() return hint(7):find('(+2,000 tokens', 1, true) end)

vim.cmd([[%s/Triage.level]/Triage./]])
go('Triage\\zs\\.')
local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
params.position.character = params.position.character + 1
local items = client:request_sync('textDocument/completion', params, 30000, support).result.items
await('completion in a broken file', function()
  return vim.deep_equal(vim.tbl_map(function(item) return item.label end, items), { 'level', 'reason' })
end)
vim.cmd([[%s/Triage\.$/Triage.level]/]])

go('Sorter ->')
vim.lsp.buf.rename('Classifier')
await('a rename in a file that was not open', function()
  local shared = vim.fn.bufnr('shared.gft')
  return shared > 0 and vim.fn.getbufline(shared, 4)[1]:find('node Classifier', 1, true)
end)
vim.cmd.wall()

local pid = vim.api.nvim_get_proc_children(vim.fn.getpid())[1]
client:stop()
await('the end of the server', function() return vim.api.nvim_get_proc(pid) == nil end)
