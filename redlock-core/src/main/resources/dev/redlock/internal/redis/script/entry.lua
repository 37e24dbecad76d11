-- Defines Entry, for one key's entry in the lock table: its records, and then its wait queue.
local Entry = {}
do
  local SHARED_VALUE, OWNER_PREFIX = 'redlock:readers', 'rl.'
  local values = Buffer.values

  -- Readers share one lock key.
  local function getKeyValue(record)
    return record.shared and SHARED_VALUE or record.owner
  end

  local function hasRecordFor(entry, value)
    for _, record in ipairs(entry.records) do
      if getKeyValue(record) == value then return true end
    end
    return false
  end

  local function isOwnFormat(value)
    return value == SHARED_VALUE
      or (#value == OWNER_END - OWNER_START + 1 and sub(value, 1, #OWNER_PREFIX) == OWNER_PREFIX)
  end

  -- Reads the entry of KEYS[i], without the given queue entry.
  function Entry.read(i, queueEntry)
    local records, queue = Record.parseAll(Buffer.getEntryText(i) or '')
    local entry = {index = i, key = KEYS[i], records = records}
    entry.queue = queue ~= '' and Queue.remove('\n' .. queue, queueEntry) or ''
    -- A voter has a record of every lease that it backs, so this lock key has outlived a lost state.
    local value = values[entry.key]
    if value and nodeStatus == VOTER and isOwnFormat(value) and not hasRecordFor(entry, value) then
      values[entry.key] = false
    end
    return entry
  end

  function Entry.write(entry)
    local lines = {}
    for index, record in ipairs(entry.records) do lines[index] = record.line end
    local text = lines[1] and table.concat(lines, '\n') .. entry.queue or entry.queue ~= '' and sub(entry.queue, 2)
    if text ~= Buffer.getEntryText(entry.index) then Buffer.changes[fields[entry.index]] = text end
  end

  -- Returns whether the lock key has a value that neither a record nor the given new record explains.
  function Entry.hasForeignValue(entry, newRecord)
    local value = values[entry.key]
    return value and not (newRecord and value == getKeyValue(newRecord)) and not hasRecordFor(entry, value)
  end

  -- Returns the owner's record and its index.
  function Entry.findRecord(entry, owner)
    for index, record in ipairs(entry.records) do
      if record.owner == owner then return record, index end
    end
  end

  function Entry.removeRecord(entry, index)
    local value = getKeyValue(table.remove(entry.records, index))
    if values[entry.key] == value and not hasRecordFor(entry, value) then values[entry.key] = false end
  end

  function Entry.putRecord(entry, record)
    local _, index = Entry.findRecord(entry, record.owner)
    if index then table.remove(entry.records, index) end
    entry.records[#entry.records + 1] = record
    Entry.write(entry)
  end

  -- Sets the lock key for a record. Returns the server's reply, which is false if another program has the key.
  function Entry.setLockKey(entry, record)
    local key, value, reply = entry.key, getKeyValue(record), nil
    if values[key] == nil then
      reply = pcall('SET', key, value, 'NX', 'PX', record.span .. '')
    elseif values[key] == SHARED_VALUE and call('PTTL', key) > record.span then
      reply = {} -- A reader must not shorten the lock key under another reader.
    else
      reply = pcall('SET', key, value, 'PX', record.span .. '')
    end
    if reply and not reply.err then values[key] = value end
    return reply
  end

  -- Ends the leases of other owners that the client has observed to expire, and removes what has no reservation left.
  function Entry.purgeExpired(entry, owner, expiredIds)
    for index = #entry.records, 1, -1 do
      local record = entry.records[index]
      if record.owner ~= owner then
        local leaseSpan = expiredIds[record.id] and 0 or record.leaseSpan
        local reservedMillis = Record.getReservedMillis(record)
        if leaseSpan == 0 and reservedMillis <= 0 then
          Entry.removeRecord(entry, index)
        elseif leaseSpan ~= record.leaseSpan or reservedMillis > record.span then
          -- More than the whole span can remain only after the node's clock has stepped back.
          Record.setDeadlines(record, leaseSpan, getNodeMillis() + math.min(reservedMillis, record.span))
        end
      end
    end
  end
end

