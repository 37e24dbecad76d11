-- Registers the client, and starts a new incarnation if the state is stale.
-- KEYS[2], if present, is a key that no lock uses, on which the client's permissions are checked.
-- Returns: incarnation, voter, maximum token, node time, the client's registration id, the registrations, the longest
-- unregistered lease, and the node count and time of an unregistered client that conflicts with this one.
local dataSet, nonce, distrustedIncarnation, closing = ARGV[4], ARGV[5], ARGV[6], ARGV[7] == '1'
local lease, nodeCount, addresses, runIds = ARGV[8], ARGV[9] + 0, ARGV[10], ARGV[11]
local suspensions, removals = ARGV[12], ARGV[13]

if KEYS[2] then
  call('SET', KEYS[2], '', 'XX')
  for _, command in ipairs({'MGET', 'EXISTS', 'PTTL', 'DEL'}) do call(command, KEYS[2]) end
  call('HDEL', KEYS[2], '')
  call('HSCAN', KEYS[2], '0')
end

local format, runId, storedDataSet, voter, incarnation, top, lists, clients, legacyLease = unpack(call('HMGET', STATE,
  'format', 'run_id', 'data_set', 'voter', 'incarnation', 'top', 'lists', 'clients', 'legacy_lease'))
checkFormat(format)
-- State from another run, primary term or database may be an old copy, however complete it looks.
if runId ~= RUN_ID or (storedDataSet or dataSet) ~= dataSet or incarnation == distrustedIncarnation then
  incarnation, voter = nonce, '0'
end

local announcements, longestUnregisteredLease, conflict = Announcements.parse(clients), 0, nil
legacyLease = (legacyLease or 0) + 0
for _, announcement in ipairs(announcements) do
  if announcement.unregistered then
    -- record.lua needs this bound for as long as such a client's records exist, whatever the clock does.
    legacyLease = math.max(legacyLease, announcement.lease)
    if not announcement.expired then
      longestUnregisteredLease = math.max(longestUnregisteredLease, announcement.lease)
      -- Its members are unknown, so no quorum is sure to intersect its majorities.
      if announcement.nodeCount ~= nodeCount then conflict = announcement end
    end
  end
end
if conflict then
  return {incarnation, 0, 0, getNodeMillis(), '', '', longestUnregisteredLease, conflict.nodeCount, conflict.heardAt}
end

local registrations = Registrations.retire(Registrations.parse(lists), suspensions, removals)
local own = Registrations.find(registrations, 'A', lease, addresses)
local counted = own and own.id == REGISTRATION_ID and incarnation == INCARNATION
if not closing then
  own = own or Registrations.append(registrations, nonce, incarnation, lease, addresses)
  -- A count from an earlier incarnation may be out of date, so every client is counted again.
  if own.incarnation ~= incarnation then own.clientCount = 0 end
  if not counted then own.clientCount = own.clientCount + 1 end
  own.version, own.incarnation, own.runIds = own.version + 1, incarnation, runIds
elseif counted then
  own.clientCount = own.clientCount - 1
  -- Until the recovery ends, a client that was not counted again may still hold a lease.
  if own.clientCount == 0 then own.status = (voter == '1' or own.firstIncarnation == incarnation) and 'C' or 'S' end
end

local active
clients = Announcements.format(announcements, registrations, lease .. ' ' .. nodeCount)
lists, active = Registrations.format(registrations)
-- Format 1 requires the field `blank`.
call('HSET', STATE, 'format', FORMAT, 'run_id', RUN_ID, 'data_set', dataSet, 'incarnation', incarnation,
  'voter', voter, 'blank', '0', 'lists', lists, 'active', active, 'clients', clients, 'legacy_lease', legacyLease .. '')
return {incarnation, voter + 0, (top or 0) + 0, getNodeMillis(), not closing and own.id or '', lists,
  longestUnregisteredLease, 0, 0}
