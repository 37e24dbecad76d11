-- Defines Registrations, for the state's field `lists`. It has one line for each node list and lease in use, in the
-- order of arrival:
--   id status clientCount version incarnation leaseMillis addresses runIds firstIncarnation
-- The status is A (active), S (suspended after its clients stopped sending heartbeats) or C (closed by all of them).
local Registrations = {}

function Registrations.parse(text)
  local registrations = {}
  for id, status, clientCount, version, incarnation, lease, addresses, runIds, firstIncarnation in
      string.gmatch(text or '', '(%S+) (%u) (%d+) (%d+) (%S+) (%d+) (%S+) (%S+) (%S+)') do
    registrations[#registrations + 1] = {id = id, status = status, clientCount = clientCount + 0,
      version = version + 0, incarnation = incarnation, lease = lease, addresses = addresses, runIds = runIds,
      firstIncarnation = firstIncarnation}
  end
  return registrations
end

-- Returns the values of the fields `lists` and `active`.
function Registrations.format(registrations)
  local lines, activeIds = {}, {}
  for index, r in ipairs(registrations) do
    lines[index] = table.concat({r.id, r.status, r.clientCount .. '', r.version .. '', r.incarnation, r.lease,
      r.addresses, r.runIds, r.firstIncarnation}, ' ')
    if r.status == 'A' then activeIds[#activeIds + 1] = r.id end
  end
  return table.concat(lines, '\n'), table.concat(activeIds, ' ')
end

function Registrations.find(registrations, status, lease, addresses)
  for _, r in ipairs(registrations) do
    if r.status == status and r.lease == lease and r.addresses == addresses then return r end
  end
end

-- Applies a client's requests. suspensions has " id/version " and removals has " id " for each registration.
function Registrations.retire(registrations, suspensions, removals)
  local kept = {}
  for _, r in ipairs(registrations) do
    if r.status == 'A' and find(suspensions, ' ' .. r.id .. '/' .. r.version .. ' ', 1, true) then
      -- One suspended line per list is enough, and the earliest constrains the most clients.
      local earlier = Registrations.find(kept, 'S', r.lease, r.addresses)
      if earlier then
        earlier.id, earlier.incarnation, earlier.runIds = r.id, r.incarnation, r.runIds
      else
        r.status, kept[#kept + 1] = 'S', r
      end
    elseif r.status == 'A' or not find(removals, ' ' .. r.id .. ' ', 1, true) then
      kept[#kept + 1] = r
    end
  end
  return kept
end

-- Appends an active registration. It replaces closed ones of the same list that precede no active registration.
function Registrations.append(registrations, id, incarnation, lease, addresses)
  for index = #registrations, 1, -1 do
    local r = registrations[index]
    if r.status == 'A' then break end
    if r.status == 'C' and r.lease == lease and r.addresses == addresses then table.remove(registrations, index) end
  end
  local added = {id = id, status = 'A', clientCount = 0, version = 0, lease = lease, addresses = addresses,
    firstIncarnation = incarnation}
  registrations[#registrations + 1] = added
  return added
end

