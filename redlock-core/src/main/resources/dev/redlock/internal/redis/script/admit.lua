-- Raises the token floor and makes the node a voter, if it still has the given incarnation. Returns its status.
local admittedIncarnation, newFloor = ARGV[4], ARGV[5]
local format, runId, incarnation, active, voter, floor, top =
  unpack(call('HMGET', STATE, 'format', 'run_id', 'incarnation', 'active', 'voter', 'floor', 'top'))
if getNodeStatus(format, runId, incarnation, active, voter) == STALE or incarnation ~= admittedIncarnation then
  return STALE
end

local function raiseToFloor(token)
  return token and tonumber(token) > tonumber(newFloor) and token or newFloor
end
call('HSET', STATE, 'voter', '1', 'floor', raiseToFloor(floor), 'top', raiseToFloor(top))
return VOTER
