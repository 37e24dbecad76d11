-- Defines Operations: the full rules of each operation, on KEYS[first..last]. Each returns a result code, or a table
-- that starts with one.
local OK, TOKEN_REJECTED, BUSY, OUTDATED, NOT_VOTER, FAILED = 1, 2, 3, 4, 5, 6
local Operations = {}
do
  -- A BUSY result has these values, and then the blocking records.
  local FOREIGN_FLAG, NEWEST_TIMESTAMP, FIRST_BUSY_KEY, POLL_DELAY, MAX_BUSY_LENGTH = 2, 3, 4, 5, 5 + 64

  local function createBusyResult(foreign)
    return {BUSY, foreign and 1 or 0, 0, 0, 0}
  end

  local function parseIds(text)
    local ids = {}
    for id in string.gmatch(text, '%S+') do ids[id] = true end
    return ids
  end

  local function parseNewRecord(line)
    local record = Record.parse(line)
    if record.shared or record.span > record.leaseSpan then
      Record.setDeadlines(record, record.leaseSpan, getNodeMillis() + record.span)
    end
    return record
  end

  local function isWithdrawn(record)
    local field = 'w:' .. record.owner
    return record.span > record.leaseSpan and (Buffer.changes[field] or call('HMGET', STATE, field)[1])
  end

  -- A delayed write, or another client's copy, must not restore a reservation. scan.lua removes the mark later.
  function Operations.markWithdrawn(owner)
    if nodeStatus ~= STALE then Buffer.changes['w:' .. owner] = getNodeMillis() .. '' end
  end

  -- Adds to `busy` what conflicts with the record on one key. Returns whether anything does.
  local function collectConflicts(entry, record, busy, reportedOwners)
    local conflicts = false
    for _, other in ipairs(entry.records) do
      if other.owner ~= record.owner and not (record.shared and other.shared) then
        conflicts = true
        if not reportedOwners[other.owner] and #busy < MAX_BUSY_LENGTH then
          reportedOwners[other.owner], busy[#busy + 1] = true, other.line
        end
      end
    end
    if Entry.hasForeignValue(entry, record) then conflicts, busy[FOREIGN_FLAG] = true, 1 end
    return conflicts
  end

  -- The grant rule. Returns the keys' entries, or nil and a refusal.
  local function checkConflicts(first, last, record, renewal, queueEntry, expiredIds)
    local entries, reportedOwners, busy, firstBusyIndex = {}, {}, createBusyResult(), nil
    local mode = record.shared and 'R' or 'W'
    for i = first, last do
      local entry = Entry.read(i, queueEntry)
      entries[#entries + 1] = entry
      Entry.purgeExpired(entry, record.owner, expiredIds)
      local own = Entry.findRecord(entry, record.owner)
      -- An earlier round that arrives late must not replace the record of a later one.
      if own and own.sequence >= record.sequence then return nil, OUTDATED end
      if collectConflicts(entry, record, busy, reportedOwners)
          or (not renewal and not own and Queue.hasEarlierConflict(entry.queue, queueEntry, mode)) then
        firstBusyIndex = firstBusyIndex or #entries
      end
      busy[NEWEST_TIMESTAMP] = math.max(busy[NEWEST_TIMESTAMP], Queue.getNewestTimestamp(entry.queue))
    end
    if not firstBusyIndex then return entries end
    local minPollDelay
    for index, entry in ipairs(entries) do
      -- Queueing only up to the first busy key is like acquiring the keys in sorted order, which cannot deadlock.
      if index <= firstBusyIndex and queueEntry ~= '' and not renewal then
        local pollDelay
        entry.queue, pollDelay = Queue.insert(entry.queue, queueEntry, mode)
        minPollDelay = math.min(minPollDelay or pollDelay, pollDelay)
      end
      -- The key can become free without a release, or the waiter that a release notified may have crashed.
      if not Entry.hasForeignValue(entry) then
        entry.queue = Queue.notify(entry.queue, entry.records[1], queueEntry, true)
      end
      Entry.write(entry)
    end
    busy[FIRST_BUSY_KEY], busy[POLL_DELAY] = firstBusyIndex - 1, minPollDelay or 0
    return nil, busy
  end

  -- Writes a record on all of the keys or none, for an acquire or a renewal.
  function Operations.writeRecord(first, last, renewal, line, queueEntry, expiredIds)
    if nodeStatus == STALE then return NOT_VOTER end
    local record = parseNewRecord(line)
    if isWithdrawn(record) then return OUTDATED end
    local entries, refusal = checkConflicts(first, last, record, renewal, queueEntry, parseIds(expiredIds))
    if refusal then return refusal end
    if nodeStatus == RECOVERING and not renewal then return NOT_VOTER end
    if last > first and Buffer.hasKeyOfOtherType(first, last) then return createBusyResult(true) end
    for _, entry in ipairs(entries) do
      local reply = Entry.setLockKey(entry, record)
      if not reply then return createBusyResult(true) end
      if reply.err then return {FAILED, reply.err} end
      Entry.putRecord(entry, record)
    end
    return OK
  end

  -- Accepts a block of tokens only if it lies above the floor and the counters named in ARGV[first..last].
  function Operations.acceptTokens(firstToken, lastToken, first, last)
    local token, changes = tonumber(firstToken), Buffer.changes
    if token <= top then
      for index, counter in ipairs(call('HMGET', STATE, 'floor', unpack(ARGV, first, last))) do
        if token <= tonumber(index > 1 and changes[ARGV[first + index - 2]] or counter or 0) then
          return {TOKEN_REJECTED, top}
        end
      end
    end
    for index = first, last do changes[ARGV[index]] = lastToken end
    if tonumber(lastToken) > top then top, changes.top = tonumber(lastToken), lastToken end
    return OK
  end

  -- With requeueMode, the queue entry stays, on the first key only, because this node did not refuse its claim.
  function Operations.release(first, last, owner, queueEntry, requeueMode)
    local newestTimestamp = 0
    for i = first, last do
      local entry = Entry.read(i, queueEntry)
      if Buffer.values[entry.key] == owner then Buffer.values[entry.key] = false end
      local _, index = Entry.findRecord(entry, owner)
      if index then Entry.removeRecord(entry, index) end
      if requeueMode then entry.queue = Queue.insert(entry.queue, queueEntry, requeueMode) end
      -- A reader that rolls back blocked no other reader. Notifying them would make them wake each other endlessly.
      if requeueMode ~= 'R' or Queue.startsWithWriter(entry.queue) then
        entry.queue = Queue.notify(entry.queue, entry.records[1], queueEntry)
      end
      Entry.write(entry)
      newestTimestamp, requeueMode = math.max(newestTimestamp, Queue.getNewestTimestamp(entry.queue)), nil
    end
    return newestTimestamp > 0 and {OK, newestTimestamp} or OK
  end

  function Operations.purgeExpired(first, last, expiredIds)
    expiredIds = parseIds(expiredIds)
    for i = first, last do
      local entry = Entry.read(i, '')
      local recordCount = #entry.records
      Entry.purgeExpired(entry, '', expiredIds)
      entry.queue = Queue.notify(entry.queue, entry.records[1], '', #entry.records == recordCount)
      Entry.write(entry)
    end
    return OK
  end

  -- Adds another node's record whatever else is on the key, which may be an expired record from before a restart.
  function Operations.copyReservation(i, line)
    if nodeStatus == STALE then return NOT_VOTER end
    local record, entry = parseNewRecord(line), Entry.read(i, '')
    local own = Entry.findRecord(entry, record.owner)
    if (own and own.sequence >= record.sequence) or isWithdrawn(record) then return OK end
    if not Buffer.values[entry.key] then Entry.setLockKey(entry, record) end
    Entry.putRecord(entry, record)
    return OK
  end

  function Operations.readHolders(i)
    local entry = Entry.read(i, '')
    local result = createBusyResult(Entry.hasForeignValue(entry) or Buffer.hasKeyOfOtherType(i, i))
    for _, record in ipairs(entry.records) do
      if #result < MAX_BUSY_LENGTH and (record.leaseSpan > 0 or Record.getReservedMillis(record) > 0) then
        result[#result + 1] = record.line
      end
    end
    return result
  end
end

