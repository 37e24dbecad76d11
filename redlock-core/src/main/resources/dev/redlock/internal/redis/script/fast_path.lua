-- Runs each simple operation whose key has no other record and no queue, without parsing. Defines `deferred`: the
-- indexes of the others, which the full rules decide. If nothing is left, the script returns here, before it has created
-- their functions.
local deferred = {}
do
  local writes, writeCount = {false, false, false, false, false, false}, 0

  if lastRelease >= FIRST_KEY then
    local values, keys, names, count = call('MGET', unpack(KEYS, FIRST_KEY, lastRelease)), {false}, {false}, 0
    for i = FIRST_KEY, lastRelease do
      local owner, text = ARGV[PAYLOAD_OFFSET + i], stored[i]
      if values[i - FIRST_KEY + 1] == owner and text and sub(text, OWNER_START, OWNER_END) == owner
          and not find(text, '\n', OWNER_END, true) then
        count = count + 1
        keys[count], names[count] = KEYS[i], fields[i]
      else
        deferred[#deferred + 1] = i
      end
    end
    if count > 0 then
      call('DEL', unpack(keys))
      call('HDEL', STATE, unpack(names))
    end
  end

  if lastAcquire > lastRelease then
    local token, granting, counters = minToken + 0, nodeStatus == VOTER, nil
    if granting and token <= top then
      counters =
        call('HMGET', STATE, 'floor', unpack(ARGV, counterOffset + lastRelease + 1, counterOffset + lastAcquire))
      granting = token > (counters[1] or 0) + 0
    end
    for i = lastRelease + 1, lastAcquire do
      local record = ARGV[PAYLOAD_OFFSET + i]
      local result = granting and not stored[i] and (not counters or token > (counters[1 + i - lastRelease] or 0) + 0)
        and pcall('SET', KEYS[i], sub(record, OWNER_START, OWNER_END), 'NX', 'PX', simpleSpan)
      if result and result.ok then
        -- A counter may be higher than its token, so the batch's maximum serves for all.
        writes[writeCount + 1], writes[writeCount + 2] = fields[i], record
        writes[writeCount + 3], writes[writeCount + 4] = ARGV[counterOffset + i], maxToken
        writeCount = writeCount + 4
      else
        deferred[#deferred + 1] = i
      end
    end
    if writeCount > 0 and maxToken + 0 > top then
      writes[writeCount + 1], writes[writeCount + 2], writeCount, top = 'top', maxToken, writeCount + 2, maxToken + 0
    end
  end

  if lastSimple > lastAcquire then
    local values = call('MGET', unpack(KEYS, lastAcquire + 1, lastSimple))
    for i = lastAcquire + 1, lastSimple do
      local record, text, owner = ARGV[PAYLOAD_OFFSET + i], stored[i], values[i - lastAcquire]
      local result = nodeStatus ~= STALE and text and owner == sub(record, OWNER_START, OWNER_END)
        and owner == sub(text, OWNER_START, OWNER_END) and not find(text, '\n', OWNER_END, true)
        and text:match('%d+', SEQUENCE_START) + 0 < record:match('%d+', SEQUENCE_START) + 0
        and pcall('SET', KEYS[i], owner, 'PX', simpleSpan)
      if result and result.ok then
        writes[writeCount + 1], writes[writeCount + 2], writeCount = fields[i], record, writeCount + 2
      else
        deferred[#deferred + 1] = i
      end
    end
  end

  if writeCount > 0 then call('HSET', STATE, unpack(writes, 1, writeCount)) end
  if not deferred[1] and lastKey == lastSimple then return {nodeStatus} end
  if #deferred <= lastSimple - FIRST_KEY then stored = call('HMGET', STATE, unpack(fields)) end
end

