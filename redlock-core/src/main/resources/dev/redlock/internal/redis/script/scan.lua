-- Reads one page of the lock table. ARGV[5] selects `reservations`, or else records that are `overdue` for renewal.
-- A pass with an interval does not start if any client has scanned within that interval, so the work does not grow
-- with the number of clients.
-- Returns the next cursor, and then for each result its lock key, its record and its reserved milliseconds. An empty
-- record means that the key can be purged without observing it.
local cursor, filter, intervalMillis = ARGV[4], ARGV[5], ARGV[6] + 0
local PAGE_SIZE, OVERDUE_FRACTION, WITHDRAWAL_TTL_MILLIS = 400, 0.35, 60000

local format, scannedAt = unpack(call('HMGET', STATE, 'format', 'scanned_at'))
checkFormat(format)
if intervalMillis > 0 and format then
  if cursor == '0' and math.abs(getNodeMillis() - (scannedAt or 0)) < intervalMillis then return {'0'} end
  pcall('HSET', STATE, 'scanned_at', getNodeMillis() .. '')
end

-- The node's clock only selects what a client observes, so a wrong clock cannot end a lease.
local function isOverdue(key, record)
  local remainingMillis = record.nodeDeadline and record.nodeDeadline - getNodeMillis() or pcall('PTTL', key)
  return type(remainingMillis) ~= 'number' or remainingMillis > record.span
    or record.span - remainingMillis > OVERDUE_FRACTION * record.leaseSpan
end

local page = call('HSCAN', STATE, cursor, 'MATCH', '[kw]:*', 'COUNT', PAGE_SIZE)
local results, fields = {page[1]}, page[2]

local function addResult(key, line, reservedMillis)
  local count = #results
  results[count + 1], results[count + 2], results[count + 3] = key, line, reservedMillis
end

local function scanEntry(key, text)
  local records = Record.parseAll(text)
  local purgeable = not records[1] -- It has only queue entries, which may have expired.
  for _, record in ipairs(records) do
    local reservedMillis = Record.getReservedMillis(record)
    if filter == 'reservations' then
      if reservedMillis > 0 then addResult(key, record.line, math.min(reservedMillis, record.span)) end
    elseif record.leaseSpan == 0 then
      purgeable = purgeable or reservedMillis <= 0 or reservedMillis > record.span
    elseif isOverdue(key, record) then
      addResult(key, record.line, 0)
    end
  end
  if purgeable and filter == 'overdue' then addResult(key, '', 0) end
end

for index = 1, #fields, 2 do
  if sub(fields[index], 1, 1) == 'k' then
    scanEntry(sub(fields[index], 3), fields[index + 1])
  elseif math.abs(getNodeMillis() - fields[index + 1]) > WITHDRAWAL_TTL_MILLIS then
    call('HDEL', STATE, fields[index])
  end
end
return results
