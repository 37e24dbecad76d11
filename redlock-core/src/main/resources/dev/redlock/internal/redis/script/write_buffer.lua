-- Defines Buffer, which reads the batch's lock keys in one call, and writes its changes in three.
-- `values` has each lock key's value, and `changes` each changed field of the state. False means deleted.
local Buffer = {values = {}, changes = {}}
do
  local values, changes = Buffer.values, Buffer.changes
  local found = call('MGET', unpack(KEYS, FIRST_KEY))
  for i = FIRST_KEY, lastKey do values[KEYS[i]] = found[i - FIRST_KEY + 1] or nil end

  -- Returns the lock table entry of KEYS[i], as earlier operations of the batch have left it.
  function Buffer.getEntryText(i)
    local changed = changes[fields[i]]
    if changed == nil then return stored[i] end
    return changed
  end

  -- MGET shows a key of another type as missing.
  function Buffer.hasKeyOfOtherType(first, last)
    local missing = {}
    for i = first, last do
      if values[KEYS[i]] == nil then missing[#missing + 1] = KEYS[i] end
    end
    return missing[1] and call('EXISTS', unpack(missing)) > 0
  end

  function Buffer.flush()
    local deletedKeys, deletedFields, writes = {}, {}, {}
    for key, value in next, values do
      if not value then deletedKeys[#deletedKeys + 1] = key end
    end
    for name, value in next, changes do
      if value then
        local count = #writes
        writes[count + 1], writes[count + 2] = name, value
      else
        deletedFields[#deletedFields + 1] = name
      end
    end
    -- Deletions go first, because they still work when the server is out of memory.
    if deletedKeys[1] then call('DEL', unpack(deletedKeys)) end
    if deletedFields[1] then call('HDEL', STATE, unpack(deletedFields)) end
    if writes[1] then call('HSET', STATE, unpack(writes)) end
  end
end

