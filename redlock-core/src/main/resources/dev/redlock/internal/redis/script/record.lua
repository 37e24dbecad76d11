-- Defines Record, for one holder's line in the lock table. The mode is W (exclusive) or R (shared):
--   mode owner sequence span wallDeadline token since process L<leaseSpan>[/releaseDelay][ nodeDeadline]
-- The lease part ends when a client has observed owner/sequence for leaseSpan. If span is longer than leaseSpan, the
-- record is also a reservation until nodeDeadline. Shared records always have a nodeDeadline.
local Record = {}
do
  local maxLeaseSpan

  -- Returns the longest lease span of any client of version 0.1.0 that this state has seen, or nil.
  local function getMaxLeaseSpan()
    if not maxLeaseSpan then
      local clients, maxLease = unpack(call('HMGET', STATE, 'clients', 'legacy_lease'))
      maxLease = (maxLease or 0) + 0
      for lease in string.gmatch(clients or '', '(%d+) %d+ %d+ [^0\n]%d*') do maxLease = math.max(maxLease, lease + 0) end
      maxLeaseSpan = maxLease > 0 and math.floor(maxLease * 1.01) + 2 or nil
    end
    return maxLeaseSpan
  end

  function Record.setDeadlines(record, leaseSpan, nodeDeadline)
    record.leaseSpan, record.nodeDeadline = leaseSpan, (record.shared or record.span > leaseSpan) and nodeDeadline
    record.line = record.head .. ' L' .. leaseSpan .. (leaseSpan > 0 and record.releaseDelay or '')
      .. (record.nodeDeadline and ' ' .. nodeDeadline or '')
  end

  function Record.parse(line)
    local head, mode, owner, sequence, span, wallDeadline, leaseSpan, releaseDelay, nodeDeadline =
      string.match(line, '^(([WR]) (%S+) (%d+) (%d+) (%S+) %S+ %S+ %S+) ?(L?%d*)(/?%d*) ?(%d*)$')
    local record = {line = line, head = head, shared = mode == 'R', owner = owner, id = owner .. '/' .. sequence,
      sequence = sequence + 0, span = span + 0, releaseDelay = releaseDelay}
    if sub(leaseSpan, 1, 1) == 'L' then
      record.leaseSpan, record.nodeDeadline = sub(leaseSpan, 2) + 0, tonumber(nodeDeadline)
    else
      -- Version 0.1.0 wrote no leaseSpan, and a reservation as a span longer than any lease.
      Record.setDeadlines(record, math.min(record.span, getMaxLeaseSpan() or record.span),
        tonumber(leaseSpan) or math.max(0, wallDeadline + 0))
    end
    return record
  end

  -- Returns the records at the start of a lock table entry, and the rest of it, which is its wait queue.
  function Record.parseAll(text)
    local records, start = {}, 1
    while start < #text and sub(text, start, start) ~= 'Q' do
      local lineEnd = find(text, '\n', start, true) or #text + 1
      records[#records + 1], start = Record.parse(sub(text, start, lineEnd - 1)), lineEnd + 1
    end
    return records, sub(text, start)
  end

  -- Returns 0 or less if the record is no reservation, or one that has ended.
  function Record.getReservedMillis(record)
    return record.span > record.leaseSpan and record.nodeDeadline - getNodeMillis() or 0
  end
end

