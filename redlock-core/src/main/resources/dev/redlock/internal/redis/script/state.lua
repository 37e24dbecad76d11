-- The start of every script. KEYS[1] is the node's state. ARGV starts with what the connection expects to find there:
-- the server's run_id, the state's incarnation, and the id of the client's registration.
-- Tokens are always stored from argument strings, because Lua formats numbers from 1e14 on inexactly.
local KEYS, ARGV, call, pcall, sub, find = KEYS, ARGV, redis.call, redis.pcall, string.sub, string.find
local STATE, FORMAT = KEYS[1], '1'
local RUN_ID, INCARNATION, REGISTRATION_ID = ARGV[1], ARGV[2], ARGV[3]
local STALE, RECOVERING, VOTER = 0, 1, 2

-- A lock record starts with its mode, a space, the owner, a space and the sequence number.
local OWNER_START, OWNER_END, SEQUENCE_START = 3, 28, 30

local function checkFormat(format)
  if format and format ~= FORMAT then
    error('the lock state has format ' .. format .. ', which needs a newer version of the library')
  end
end

-- The parameters are the state's fields of the same names.
local function getNodeStatus(format, runId, incarnation, active, voter)
  checkFormat(format)
  if runId ~= RUN_ID or incarnation ~= INCARNATION then return STALE end
  if not (active and find(active, REGISTRATION_ID, 1, true)) then return STALE end
  return voter == '1' and VOTER or RECOVERING
end

local nodeMillis
local function getNodeMillis()
  if not nodeMillis then
    local time = call('TIME')
    nodeMillis = time[1] * 1000 + math.floor(time[2] / 1000)
  end
  return nodeMillis
end

