package consumer;

import dev.redlock.spring.DistributedLock;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/** Uses the annotation, then exits with an exception unless it worked. */
public class Consumer {
    private static final int CALL_COUNT = 40;
    private static final int LETTUCE_POOL_SIZE = 8;

    public static class Accounts {
        @DistributedLock(name = "account", key = "#id", waitTime = "30s")
        public <T> T callLocked(long id, Callable<T> work) throws Exception {
            return work.call();
        }
    }

    private static volatile int balance;

    public static void main(String[] args) throws Exception {
        // A starved Lettuce pool also blocks the shutdown, so a failure halts the JVM.
        Thread.currentThread().setUncaughtExceptionHandler((_, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        ConfigurableApplicationContext context = Application.start(args, Accounts.class);
        Accounts accounts = context.getBean(Accounts.class);
        checkExclusion(accounts);
        String port = context.getEnvironment().getProperty("local.server.port");
        if (port != null) {
            checkActuator(accounts, "http://127.0.0.1:" + port + "/actuator/");
            FutureTask<Void> lettuceCheck = new FutureTask<>(() -> checkLettuce(context));
            Thread.startVirtualThread(lettuceCheck);
            lettuceCheck.get(30, TimeUnit.SECONDS);
        }
        context.close();
        String kind = port == null ? "alone" : "actuator";
        System.out.println("PASSED on Boot " + SpringBootVersion.getVersion() + ", " + kind);
    }

    private static void checkExclusion(Accounts accounts) throws Exception {
        Callable<Integer> deposit = () -> accounts.callLocked(7, () -> {
            int read = balance;
            Thread.sleep(2);
            return balance = read + 1;
        });
        ExecutorService threads = Executors.newFixedThreadPool(8);
        try {
            for (Future<Integer> call : threads.invokeAll(Collections.nCopies(CALL_COUNT, deposit))) {
                call.get();
            }
        } finally {
            threads.shutdownNow();
        }
        if (balance != CALL_COUNT) {
            throw new IllegalStateException(CALL_COUNT + " deposits left a balance of " + balance);
        }
    }

    /** With Boot's pool of 8 connections, which commons-pool2 switches on, 8 blocked consumers starve the producer. */
    private static Void checkLettuce(ConfigurableApplicationContext context) throws Exception {
        // SpEL, because Spring Data Redis is not on the compile class path.
        Object factory = context.getBean("redisConnectionFactory");
        Object queue = new byte[][] {("queue-" + ProcessHandle.current().pid()).getBytes(StandardCharsets.UTF_8)};
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
        List<Future<Object>> consumers = new ArrayList<>();
        for (int index = 0; index < LETTUCE_POOL_SIZE; index++) {
            Object connection = evaluate("getConnection()", factory, queue);
            // This takes the dedicated connection that BLPOP then blocks on.
            evaluate("{openPipeline(), ping(), closePipeline()}", connection, queue);
            consumers.add(threads.submit(() -> evaluate("bLPop(0, #queue)", connection, queue)));
        }
        Object producer = evaluate("getConnection()", factory, queue);
        evaluate("openPipeline()", producer, queue);
        consumers.forEach(_ -> evaluate("rPush(#queue[0], #queue)", producer, queue));
        evaluate("closePipeline()", producer, queue);
        for (Future<Object> consumer : consumers) {
            consumer.get();
        }
        return null;
    }

    private static Object evaluate(String expression, Object target, Object queue) {
        StandardEvaluationContext variables = new StandardEvaluationContext(target);
        variables.setVariable("queue", queue);
        return new SpelExpressionParser().parseExpression(expression).getValue(variables);
    }

    private static void checkActuator(Accounts accounts, String actuator) throws Exception {
        assertResponseContains(actuator + "metrics/redlock.acquire?tag=outcome:acquired", "\"value\":" + CALL_COUNT + ".0");
        assertResponseContains(actuator + "metrics/redlock.available", "\"value\":1.0");
        assertResponseContains(actuator + "health/redlock", "\"status\":\"UP\"", "\"store\":\"redis\"");
        assertResponseContains(actuator + "redlock", "\"state\":\"VOTER\"");
        accounts.callLocked(8, () -> assertResponseContains(actuator + "redlock?key=account:8", ProcessHandle.current().pid() + "@"));
        for (String settings : new String[] {"configprops/redlock", "env"}) {
            if (assertResponseContains(actuator + settings, "******").contains("hunter2")) {
                throw new IllegalStateException(settings + " shows the password");
            }
        }
    }

    private static String assertResponseContains(String url, String... parts) throws Exception {
        try (InputStream in = URI.create(url).toURL().openStream()) {
            String body = new String(in.readAllBytes(), StandardCharsets.UTF_8);
            for (String part : parts) {
                if (!body.contains(part)) {
                    throw new IllegalStateException(url + " lacks " + part + ": " + body);
                }
            }
            return body;
        }
    }
}
