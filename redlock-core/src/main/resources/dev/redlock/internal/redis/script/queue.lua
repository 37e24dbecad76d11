-- Defines Queue, for a key's wait queue. It is text with one line per queue entry, oldest first, each preceded by its
-- line break:
--   Q timestamp:id W|R nodeDeadline
-- The widths are fixed, so entries compare as text, and a long queue costs little more than a short one.
local Queue = {}
do
  local ENTRY_TTL_MILLIS = 1000
  -- A waiter behind the first few polls less often, and its entry lasts that much longer.
  local FREQUENT_POLLERS, POLL_DELAY_PER_ENTRY_MILLIS, MAX_POLL_DELAY_MILLIS = 8, 20, 5000
  -- Offsets from a line's line break. The id starts with the client's id.
  local ENTRY_START, TIMESTAMP_END, CLIENT_ID_START, CLIENT_ID_END, ENTRY_END = 3, 18, 20, 35, 45
  local MODE_OFFSET, DEADLINE_START, DEADLINE_END, LINE_WIDTH = 47, 49, 61, 62
  local minDeadline, maxDeadline

  local function formatDeadline(millis)
    return sub('0000000000000' .. millis, DEADLINE_START - DEADLINE_END - 1)
  end

  local function readClock()
    if not minDeadline then
      minDeadline, maxDeadline = 
        formatDeadline(getNodeMillis()), formatDeadline(getNodeMillis() + ENTRY_TTL_MILLIS + MAX_POLL_DELAY_MILLIS)
    end
  end

  -- An entry also expires when a clock step has moved its deadline too far into the future.
  local function isLive(queue, start)
    readClock()
    local deadline = sub(queue, start + DEADLINE_START, start + DEADLINE_END)
    return deadline > minDeadline and deadline <= maxDeadline
  end

  local function getEntry(queue, start)
    return sub(queue, start + ENTRY_START, start + ENTRY_END)
  end

  local function isWriter(queue, start)
    return sub(queue, start + MODE_OFFSET, start + MODE_OFFSET) == 'W'
  end

  local function removeExpired(queue)
    local lines = {}
    for start = 1, #queue, LINE_WIDTH do
      if isLive(queue, start) then lines[#lines + 1] = sub(queue, start, start + LINE_WIDTH - 1) end
    end
    return table.concat(lines)
  end

  function Queue.startsWithWriter(queue)
    return isWriter(queue, 1)
  end

  -- Returns a queue that is empty, or starts and ends with a live entry.
  function Queue.remove(queue, entry)
    local start = entry ~= '' and find(queue, '\nQ ' .. entry, 1, true)
    if start then queue = sub(queue, 1, start - 1) .. sub(queue, start + LINE_WIDTH) end
    if queue == '' or (isLive(queue, 1) and isLive(queue, #queue - LINE_WIDTH + 1)) then return queue end
    return removeExpired(queue)
  end

  -- Returns the queue, and how many milliseconds longer than usual the entry lasts.
  function Queue.insert(queue, entry, mode)
    readClock()
    local low, high = 0, #queue / LINE_WIDTH
    local probe = high - 1 -- Most entries belong at the end.
    while low < high do
      if entry < getEntry(queue, probe * LINE_WIDTH + 1) then high = probe else low = probe + 1 end
      probe = math.floor((low + high) / 2)
    end
    local delay = math.min(MAX_POLL_DELAY_MILLIS, math.max(0, low - FREQUENT_POLLERS) * POLL_DELAY_PER_ENTRY_MILLIS)
    local line = '\nQ ' .. entry .. ' ' .. mode .. ' ' .. formatDeadline(getNodeMillis() + ENTRY_TTL_MILLIS + delay)
    return sub(queue, 1, low * LINE_WIDTH) .. line .. sub(queue, low * LINE_WIDTH + 1), delay
  end

  -- Returns whether an older entry conflicts with this mode. A claim without an entry comes last.
  function Queue.hasEarlierConflict(queue, entry, mode)
    for start = 1, #queue, LINE_WIDTH do
      if entry ~= '' and entry < getEntry(queue, start) then return false end
      if (mode == 'W' or isWriter(queue, start)) and isLive(queue, start) then return true end
    end
    return false
  end

  function Queue.getNewestTimestamp(queue)
    local start = #queue - LINE_WIDTH + 1
    return queue ~= '' and sub(queue, start + ENTRY_START, start + TIMESTAMP_END) + 0 or 0
  end

  -- Notifies the first writer, or the readers before it, unless the holder conflicts with them. Their entries then last
  -- the usual time, so that a crashed waiter delays the others no longer. With onlyRarePollers, it notifies only the
  -- entries that this shortens. Returns the queue.
  function Queue.notify(queue, holder, excludedEntry, onlyRarePollers)
    local deadline, lines = queue ~= '' and formatDeadline(getNodeMillis() + ENTRY_TTL_MILLIS), {}
    for start = 1, #queue, LINE_WIDTH do
      local writer, entry = isWriter(queue, start), getEntry(queue, start)
      if (holder and (writer or not holder.shared)) or (writer and start > 1) then break end
      local line = sub(queue, start, start + LINE_WIDTH - 1)
      local pollsRarely = sub(line, DEADLINE_START + 1) > deadline
      lines[#lines + 1] = pollsRarely and sub(line, 1, DEADLINE_START) .. deadline or line
      if entry ~= excludedEntry and (pollsRarely or not onlyRarePollers) then
        -- Without the permission to publish, waiters poll.
        pcall('PUBLISH', STATE .. ':' .. sub(queue, start + CLIENT_ID_START, start + CLIENT_ID_END), entry)
      end
      if writer then break end
    end
    local head = table.concat(lines)
    return head == sub(queue, 1, #head) and queue or head .. sub(queue, #head + 1)
  end
end

