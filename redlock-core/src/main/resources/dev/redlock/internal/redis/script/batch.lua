-- Runs the deferred simple operations and the general ones. Each general operation uses the next lock keys. It starts
-- with its name, followed by the number of its keys unless that is 1. Its arguments are:
--   acquire  record queueEntry expiredIds firstToken lastToken, and each key's counter name
--   share    record queueEntry expiredIds
--   renew    record queueEntry expiredIds notAfterMillis     (0 for no limit)
--   release  owner queueEntry
--   withdraw owner queueEntry                                (a release that also refuses later reservations)
--   requeue  owner queueEntry W|R                            (a release that keeps the queue entry)
--   purge    expiredIds
--   copy     record
--   read
-- Returns the node's status, and then the position and result of each operation whose result is not OK.
local results = {nodeStatus}

local function addResult(position, result)
  if result ~= OK then results[#results + 1], results[#results + 2] = position, result end
end

local argumentIndex = queueEntryOffset + lastAcquire
local function readArgument()
  argumentIndex = argumentIndex + 1
  return ARGV[argumentIndex]
end

local function runOperation(name, first, last)
  if name == 'release' or name == 'withdraw' or name == 'requeue' then
    local owner, queueEntry = readArgument(), readArgument()
    if name == 'withdraw' then Operations.markWithdrawn(owner) end
    local requeueMode = name == 'requeue' and readArgument()
    return Operations.release(first, last, owner, queueEntry, nodeStatus ~= STALE and requeueMode)
  end
  if name == 'purge' then return Operations.purgeExpired(first, last, readArgument()) end
  if name == 'copy' then return Operations.copyReservation(first, readArgument()) end
  if name == 'read' then return Operations.readHolders(first) end

  local record, queueEntry, expiredIds = readArgument(), readArgument(), readArgument()
  if name == 'renew' then
    local notAfterMillis = readArgument() + 0
    if notAfterMillis > 0 and getNodeMillis() > notAfterMillis then return OUTDATED end
  end
  local result = Operations.writeRecord(first, last, name == 'renew', record, queueEntry, expiredIds)
  if name ~= 'acquire' then return result end
  local firstToken, lastToken = readArgument(), readArgument()
  local firstCounter = argumentIndex + 1
  argumentIndex = firstCounter + last - first
  return result == OK and Operations.acceptTokens(firstToken, lastToken, firstCounter, argumentIndex) or result
end

-- Releases go first and acquires last, so that a key which this batch frees can be acquired in it.
for _, i in ipairs(deferred) do
  if i <= lastRelease then addResult(i - FIRST_KEY, Operations.release(i, i, ARGV[PAYLOAD_OFFSET + i], '')) end
end

local position, first = lastSimple + 1 - FIRST_KEY, lastSimple + 1
while first <= lastKey do
  local name, keyCount = string.match(readArgument(), '^(%l+)(%d*)$')
  local last = first + (tonumber(keyCount) or 1) - 1
  addResult(position, runOperation(name, first, last))
  position, first = position + 1, last + 1
end

for _, i in ipairs(deferred) do
  local record = ARGV[PAYLOAD_OFFSET + i]
  if i > lastAcquire then
    addResult(i - FIRST_KEY, Operations.writeRecord(i, i, true, record, '', ''))
  elseif i > lastRelease then
    local result = Operations.writeRecord(i, i, false, record, ARGV[queueEntryOffset + i], '')
    if result == OK then
      local token = string.match(record, '^W %S+ %d+ %d+ %S+ (%d+)')
      result = Operations.acceptTokens(token, maxToken, counterOffset + i, counterOffset + i)
    end
    addResult(i - FIRST_KEY, result)
  end
end

Buffer.flush()
return results
