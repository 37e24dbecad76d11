-- Names the arguments of a batch, and reads the state. A batch starts with its simple operations: exclusive ones on one
-- key, without a reservation. batch.lua describes the general operations, which follow.
--   KEYS: the state; the keys of the simple releases, acquires and renewals; the keys of the general operations
--   ARGV: the three of state.lua; the six below; an owner for each simple release; a record for each simple acquire and
--         renewal; the acquires' counter names; the acquires' queue entries; the general operations
local FIRST_KEY = 2
local lastRelease = FIRST_KEY - 1 + ARGV[4]
local lastAcquire = lastRelease + ARGV[5]
local lastSimple = lastAcquire + ARGV[6]
local simpleSpan, minToken, maxToken = ARGV[7], ARGV[8], ARGV[9]
local lastKey = #KEYS

-- Added to an index of KEYS, each gives the index in ARGV of that operation's argument.
local PAYLOAD_OFFSET = 10 - FIRST_KEY
local counterOffset = PAYLOAD_OFFSET + lastSimple - lastRelease
local queueEntryOffset = counterOffset + lastAcquire - lastRelease

-- fields[i] names the lock table entry of KEYS[i], and stored[i] is its text.
local fields = {'format', false, false, false, false, false, false}
for i = FIRST_KEY, lastKey do fields[i] = 'k:' .. KEYS[i] end
fields[lastKey + 1], fields[lastKey + 2], fields[lastKey + 3] = 'run_id', 'incarnation', 'active'
fields[lastKey + 4], fields[lastKey + 5] = 'voter', 'top'
local stored = call('HMGET', STATE, unpack(fields))
local nodeStatus =
  getNodeStatus(stored[1], stored[lastKey + 1], stored[lastKey + 2], stored[lastKey + 3], stored[lastKey + 4])
local top = (stored[lastKey + 5] or 0) + 0

