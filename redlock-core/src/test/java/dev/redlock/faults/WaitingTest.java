package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.testbed.RedisServer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.params.ClientKillParams;

/** Wait queues, notifications, and polling as their fallback. */
class WaitingTest extends FaultTest {
    /** Several polling intervals, plus a margin for a loaded machine. */
    private static final Duration WAKE_UP_TIMEOUT = Duration.ofSeconds(2);

    @Test
    void aReservationLeavesNoQueueEntryOnANodeThatRefusedIt() {
        fixture.start(3, LONG_LEASE);
        LockClient client = fixture.connect();
        awaitVoters(client, 3);
        setNxPx(LOCK_KEY, LONG_LEASE, List.of(fixture.getNode(3)));
        Lease lease = client.lock(KEY).holdAtLeast(LONG_LEASE).acquire(TIMEOUT);
        waitUntil(() -> assertThat(readQueueEntries(fixture.getNode(3))).hasSize(1));

        lease.close();

        waitUntil(() -> assertThat(readQueueEntries(fixture.getNode(3))).isEmpty());
    }

    @Test
    void aThousandWaitersCostTheNodesAboutWhatTenDo() {
        fixture.start(3, LONG_LEASE);
        acquireOnEveryNode(fixture.connect());
        List<LockClient> clients = Stream.generate(fixture::connect).limit(5).toList();

        NodeTraffic ten = addWaitersAndMeasureTraffic(clients, 10);
        NodeTraffic thousand = addWaitersAndMeasureTraffic(clients, 990);

        assertThat(clients).allMatch(client -> client.inspector().counts().waiters() == 200);
        assertThat(thousand.commands()).isPositive().isLessThan(ten.commands() * 3 / 2);
        // One command can carry a whole batch, so the bytes count too.
        assertThat(thousand.bytes()).isPositive().isLessThan(ten.bytes() * 3 / 2);
    }

    private record NodeTraffic(long commands, long bytes) {}

    private NodeTraffic addWaitersAndMeasureTraffic(List<LockClient> clients, int waiterCount) {
        NodeTraffic before = readTraffic();
        List<Future<Lease>> waiting = new ArrayList<>();
        for (int i = 0; i < waiterCount; i++) {
            waiting.add(clients.get(i % clients.size()).lock(KEY).acquireAsync(LONG_LEASE));
        }
        assertRemainsTrue(Duration.ofSeconds(2), () -> waiting.stream().noneMatch(Future::isDone));
        NodeTraffic after = readTraffic();
        return new NodeTraffic(after.commands() - before.commands(), after.bytes() - before.bytes());
    }

    private NodeTraffic readTraffic() {
        return new NodeTraffic(sumInfoValues("total_commands_processed:"), sumInfoValues("total_net_input_bytes:"));
    }

    @Test
    void aReleaseWakesOnlyTheNextWaiter() throws Exception {
        fixture.start(1, LONG_LEASE);
        RedisServer node = fixture.getNode(1);
        Lease holder = acquire(fixture.connect());
        List<Future<Lease>> waiters = new ArrayList<>();
        for (int position = 1; position <= 4; position++) {
            waiters.add(enqueueWaiter(fixture.connect().lock(KEY), position));
        }
        List<String> queueEntries = readQueueEntries(node);
        Queue<String> published = captureNotifications(node);

        for (Future<Lease> next : waiters) {
            holder.close();
            holder = next.get();
        }

        waitUntil(() -> assertThat(published).containsExactlyElementsOf(queueEntries));
    }

    private Queue<String> captureNotifications(RedisServer node) {
        Queue<String> messages = new ConcurrentLinkedQueue<>();
        Connection subscriber = closeAfterTest(node.connect()).getConnection();
        subscriber.sendCommand(Command.PSUBSCRIBE, "*");
        subscriber.getOne();
        // This thread ends when the connection closes.
        runInThread(() -> {
            while (true) {
                messages.add(new String((byte[]) ((List<?>) subscriber.getOne()).getLast(), StandardCharsets.UTF_8));
            }
        });
        return messages;
    }

    @Test
    void aNotificationWakesAWaiterThatDoesNotPoll() throws Exception {
        fixture.start(3, LONG_LEASE);
        Lease holder = acquireOnEveryNode(fixture.connect());
        Future<Lease> waiter = enqueueWaiter(fixture.connectWithoutPolling().lock(KEY), 1);
        awaitSubscribers();

        assertGrantedPromptlyAfter(holder::close, waiter);
    }

    @Test
    void aWaiterWhoseSubscriptionsAreKilledAcquiresAndSubscribesAgain() throws Exception {
        fixture.start(3, LONG_LEASE);
        Lease holder = acquireOnEveryNode(fixture.connect());
        Future<Lease> waiter = enqueueWaiter(fixture.connect().lock(KEY), 1);
        awaitSubscribers();

        ClientKillParams subscribers = ClientKillParams.clientKillParams().type(ClientType.PUBSUB);
        assertThat(fixture.getNodes()).allMatch(node -> node.call(redis -> redis.clientKill(subscribers)) == 1);

        assertGrantedPromptlyAfter(holder::close, waiter);
        awaitSubscribers();
    }

    private void awaitSubscribers() {
        waitUntil(() -> assertThat(fixture.getNodes())
                .allMatch(node -> node.call(redis -> redis.pubsubChannels().size()) == 1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"-publish", "-subscribe", "resetchannels"})
    void waitersPollWithoutPubSubPermissions(String rule) throws Exception {
        fixture.start(3, LONG_LEASE);
        fixture.getNodes().forEach(node -> node.call(redis -> redis.aclSetUser("default", rule)));
        LockClient a = fixture.connect();
        Lease holder = acquireOnEveryNode(a);
        Future<Lease> waiter = enqueueWaiter(fixture.connect().lock(KEY), 1);

        assertGrantedPromptlyAfter(holder::close, waiter);
        assertThat(a.inspector().store().nodes()).allMatch(node -> node.errors() == 0);
    }

    @Test
    void aForeignHoldersSilentReleaseIsNoticed() throws Exception {
        fixture.start(3, LONG_LEASE);
        setNxPx(LOCK_KEY, LONG_LEASE, fixture.getNodes());
        Future<Lease> waiter = enqueueWaiter(fixture.connect().lock(KEY), 1);

        assertGrantedPromptlyAfter(
                () -> fixture.getNodes().forEach(node -> node.call(redis -> redis.del(LOCK_KEY))), waiter);
    }

    @Test
    void theEntriesOfCrashedWaitersExpireConcurrently() throws Exception {
        fixture.start(3, LONG_LEASE);
        Lease holder = acquireOnEveryNode(fixture.connect());
        ClientNetwork network = fixture.createNetwork();
        for (int position = 1; position <= 5; position++) {
            var _ = enqueueWaiter(fixture.connect(network).lock(KEY).fair(), position);
        }
        Future<Lease> liveWaiter = enqueueWaiter(fixture.connect().lock(KEY).fair(), 6);

        network.cut();
        holder.close();

        // A queue entry lasts a second, so five that expired sequentially would take five.
        liveWaiter
                .get(WAKE_UP_TIMEOUT.plusSeconds(1).toMillis(), TimeUnit.MILLISECONDS)
                .ensureValid();
    }

    @Test
    void aWaiterThatReachesOnlyAMinorityDoesNotBlockOthers() throws Exception {
        fixture.start(3, LONG_LEASE);
        Lease holder = acquireOnEveryNode(fixture.connect());
        ClientNetwork network = fixture.createNetwork();
        var _ = enqueueWaiter(fixture.connect(network).lock(KEY), 1);
        ClientNetwork others = fixture.createNetwork();
        Future<Lease> waiter = enqueueWaiter(fixture.connect(others).lock(KEY), 2);

        // Both need node 2.
        network.reachOnly(2);
        others.reachOnly(1, 2);
        waitUntil(() -> assertThat(readQueueEntries(fixture.getNode(1))).hasSize(1));

        assertGrantedPromptlyAfter(holder::close, waiter);
    }

    private static void assertGrantedPromptlyAfter(Runnable release, Future<Lease> waiter) throws Exception {
        assertThat(waiter).isNotDone();
        release.run();
        waiter.get(WAKE_UP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS).ensureValid();
    }

    @Test
    void clientsWithSlowClocksCannotStarveOthers() throws Exception {
        fixture.start(3, LONG_LEASE);
        LockClient accurateClient = fixture.connect();
        AtomicBoolean stop = new AtomicBoolean();
        AtomicInteger slowGrantCount = new AtomicInteger();
        List<Future<?>> contenders = new ArrayList<>();
        // With three, one of them is always waiting when another releases.
        for (int hours = 1; hours <= 3; hours++) {
            LockClient slow = fixture.connectWithClockOffset(fixture.createNetwork(), Duration.ofHours(-hours));
            contenders.add(runInThread(() -> {
                        while (!stop.get()) {
                            Lease lease = acquire(slow);
                            slowGrantCount.incrementAndGet();
                            TimeUnit.MILLISECONDS.sleep(10);
                            lease.close();
                        }
                        return null;
                    })
                    .outcome());
        }
        waitUntil(() -> assertThat(slowGrantCount).hasValueGreaterThan(6));

        int before = slowGrantCount.get();
        for (int round = 0; round < 10; round++) {
            acquire(accurateClient).close();
        }

        // Equal shares would be three slow grants for each grant of the accurate client.
        assertThat(slowGrantCount.get() - before).isLessThan(10 * 6);
        stop.set(true);
        for (Future<?> contender : contenders) {
            contender.get();
        }
    }
}
