-- Records the primary's count of full syncs. A replica that needs a full sync may have followed another primary, which
-- may have granted locks. So a new count makes the state stale, unless the client confirms that none had a majority.
local fullSyncCount, continuityConfirmed = ARGV[4], ARGV[5] == '1'
local format, runId, voter, syncs = unpack(call('HMGET', STATE, 'format', 'run_id', 'voter', 'syncs'))
if syncs == fullSyncCount then return 0 end
checkFormat(format)
-- A recovering node always restarts its wait. Otherwise two primaries could alternately use one replica, and both be
-- admitted.
if runId ~= RUN_ID or voter ~= '1' or not continuityConfirmed then call('HDEL', STATE, 'run_id') end
call('HSET', STATE, 'syncs', fullSyncCount)
return 0
