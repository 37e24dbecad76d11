-- Defines Announcements, for the state's field `clients`. Clients of version 0.1.0 have no registration. They write and
-- read only this field, with one line for each lease and node count:
--   leaseMillis nodeCount nodeMillis clientMillis
-- A line with a clientMillis of 0 summarizes a registration for them.
local Announcements = {}

function Announcements.parse(text)
  local announcements = {}
  for line, key, lease, nodeCount, heardAt, clientMillis in
      string.gmatch(text or '', '(((%d+) (%d+)) (%d+) (%-?%d+))') do
    announcements[#announcements + 1] = {line = line, key = key, lease = lease + 0, nodeCount = nodeCount + 0,
      heardAt = heardAt + 0, unregistered = clientMillis ~= '0',
      expired = math.abs(getNodeMillis() - heardAt) >= lease * 1.01 + 3000}
  end
  return announcements
end

-- Returns the unexpired lines of unregistered clients, and the summaries of the open registrations.
function Announcements.format(announcements, registrations, ownKey)
  local registered, lines = {}, {}
  for _, r in ipairs(registrations) do
    if r.status ~= 'C' then registered[r.lease .. ' ' .. (select(2, string.gsub(r.addresses, ',', ',')) + 1)] = true end
  end
  for _, a in ipairs(announcements) do
    if not a.expired and (a.unregistered or (registered[a.key] and a.key ~= ownKey)) then lines[#lines + 1] = a.line end
  end
  if registered[ownKey] then lines[#lines + 1] = ownKey .. ' ' .. getNodeMillis() .. ' 0' end
  return table.concat(lines, '\n')
end

