package dev.redlock.spring.internal.metadata;

import static dev.redlock.spring.StartupAssertions.assertStartupFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.sql.Timestamp;
import java.text.SimpleDateFormat;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.aop.framework.ProxyFactory;

/** Equal keys have one text in every JVM, or are refused. */
@SuppressWarnings({"JavaUtilDate", "UnusedMethod", "UnusedVariable", "StringCaseLocaleUsage", "ArrayRecordComponent"})
class KeyStabilityTest {
    private static final Date DATE = new Date(86_400_000);
    private static final Locale TURKISH = Locale.forLanguageTag("tr-TR");
    private static final Locale ARABIC = Locale.forLanguageTag("ar-EG");

    private static TestApp app;
    private static Service service;

    @BeforeAll
    static void startApplication() {
        app = TestApp.of(Service.class);
        service = app.getBean(Service.class);
    }

    @AfterAll
    static void stopApplication() {
        app.close();
    }

    static Stream<Arguments> listUnstableValues() {
        Set<String> set = new LinkedHashSet<>(List.of("b", "a"));
        return Stream.of(
                arguments(DATE, "time zone"),
                arguments(new Timestamp(0), "time zone"),
                arguments(new java.sql.Date(0), "time zone"),
                arguments(Calendar.getInstance(), "time zone"),
                arguments(List.of(DATE), "time zone"),
                arguments(new Box(DATE), "time zone"),
                arguments(new Box(List.of(Optional.of(new Box(Map.entry(1, DATE))))), "time zone"),
                arguments(new Box(new TreeMap<>(Map.of(1, DATE))), "time zone"),
                arguments(new PrintsGetter(DATE), "time zone"),
                arguments(new PrintsNestedGetter(new Entity(1, DATE, set)), "time zone"),
                arguments(new PrintsArray(new Object[] {DATE}), "time zone"),
                arguments(new FormatsDate(0), "SimpleDateFormat"),
                arguments(new UsesSystemZone(Instant.EPOCH), "ZoneId.systemDefault"),
                arguments(new Box(set), "iteration order"),
                arguments(new Box(new Box(Map.of(1, 2, 3, 4))), "iteration order"),
                arguments(new JoinsSet(set), "iteration order"),
                arguments(new Box(List.of(new lowerCaseName())), "default toString"),
                arguments(new PrintsHashCode(), "hashCode"),
                arguments(InetAddress.getLoopbackAddress(), "host name"));
    }

    @ParameterizedTest
    @MethodSource("listUnstableValues")
    void unstableValueIsRefusedAtAnyDepth(Object value, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> service.lockValue(value))
                .withMessageContainingAll("lockValue", reason);
        assertThatIllegalArgumentException().isThrownBy(() -> service.lockConcatenation(value));
    }

    static Stream<Object> listStableValues() {
        Set<String> set = Set.of("b", "a");
        Node cycle = new Node();
        cycle.parent = cycle;
        return Stream.of(
                Instant.EPOCH,
                LocalDate.of(2026, 1, 2),
                Instant.EPOCH.atZone(ZoneId.of("Asia/Tokyo")),
                1.5,
                new Box(null),
                new Box(new BigDecimal("7.50")),
                new Box(List.of(1, Optional.of("a"))),
                new Box(new TreeSet<>(set)),
                new Box(EnumSet.of(TimeUnit.DAYS, TimeUnit.HOURS)),
                new Box(Set.of("a")),
                new Box(DATE.toString()),
                new Entity(7, DATE, set),
                new PrintsEpochMillis(DATE),
                new SortsSet(set),
                new PrintsIdOfAssociation(new Association(7, createLazyList())),
                new FormatsNumber(7),
                new FormatsFraction(1.5),
                new LowersCase("ID"),
                cycle);
    }

    @ParameterizedTest
    @MethodSource("listStableValues")
    void stableValueKeepsItsText(Object value) {
        assertThat(service.lockValue(value)).containsExactly(value.toString());
    }

    static Stream<Arguments> listLocaleDependentValues() {
        return Stream.of(
                arguments(new FormatsNumber(7), ARABIC),
                arguments(new Box(new FormatsFraction(1.5)), Locale.GERMANY),
                arguments(new LowersCase("ID"), TURKISH));
    }

    @ParameterizedTest
    @MethodSource("listLocaleDependentValues")
    void valueIsRefusedWhereTheDefaultLocaleChangesItsText(Object value, Locale locale) {
        runWithLocale(
                locale,
                () -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> service.lockValue(value))
                        .withMessageContaining("default locale"));
    }

    @Test
    void valueKeepsItsTextWhereTheDefaultLocaleDoesNotChangeIt() {
        runWithLocale(
                Locale.GERMANY,
                () -> assertThat(service.lockValue(new FormatsNumber(7000))).containsExactly("order-7000"));
    }

    @Test
    void expressionIgnoresTheDefaultLocale() {
        runWithLocale(TURKISH, () -> assertThat(service.lockLowerCase("ID")).containsExactly("id"));
        runWithLocale(ARABIC, () -> assertThat(service.lockFormatted(7)).containsExactly("007", "7/7"));
    }

    @Test
    void explicitConversionInExpressionIsCheckedToo() {
        assertThatIllegalArgumentException().isThrownBy(() -> service.lockToString(DATE));
        assertThatIllegalArgumentException().isThrownBy(() -> service.lockFormatted(DATE));
        assertThatIllegalArgumentException().isThrownBy(() -> service.lockJoined(Set.of("a", "b")));
        assertThatIllegalArgumentException().isThrownBy(() -> service.lockHashCode(TimeUnit.DAYS));
        assertThat(service.lockToString(List.of(1, 2))).containsExactly("[1, 2]");
        assertThat(service.lockJoined(List.of("a", "b"))).containsExactly("a,b");
        assertThat(service.lockHashCode("a")).containsExactly("97");
    }

    @Test
    void validPropertiesAndPropertiesOfSubclassesAreAccepted() {
        assertThat(service.lockProperties(new Order(7, DATE, List.of(new Box("a")), TimeUnit.DAYS), new Customer()))
                .containsExactly("1", "7", "86400000", "DAYS", "a", "gold");
    }

    static Stream<Arguments> listInvalidDeclarations() {
        return Stream.of(
                arguments(DateParameter.class, "time zone", "toInstant()"),
                arguments(DateProperty.class, "time zone", "toInstant()"),
                arguments(DateInConcatenation.class, "time zone", "toInstant()"),
                arguments(DateElements.class, "time zone", "toInstant()"),
                arguments(DateInRecord.class, "time zone", "toInstant()"),
                arguments(DateInGenericRecord.class, "time zone", "toInstant()"),
                arguments(SetInRecord.class, "iteration order", "sorted"),
                arguments(IndexIntoSet.class, "iteration order", "sorted"),
                arguments(MapParameter.class, "as one key", "flat collection"),
                arguments(FinalClassWithoutToString.class, "default toString", "properties"),
                arguments(MisspeltProperty.class, "idd", "spelling"),
                arguments(MisspeltMethod.class, "getIdd", "spelling"),
                arguments(MisspeltPropertyInProjection.class, "contnt", "spelling"));
    }

    @ParameterizedTest
    @MethodSource("listInvalidDeclarations")
    void declaredTypeThatShowsTheProblemFailsStartup(Class<?> bean, String problem, String fix) {
        assertStartupFails(new TestApp(), problem, fix, bean);
    }

    /** Behaves like an uninitialized JPA collection outside its session. */
    private static List<Object> createLazyList() {
        return ProxyFactory.getProxy(LazyList.class, (MethodInterceptor) _ -> {
            throw new IllegalStateException("The lazy collection was accessed");
        });
    }

    private static void runWithLocale(Locale locale, Runnable assertions) {
        Locale previous = Locale.getDefault();
        Locale.setDefault(locale);
        try {
            assertions.run();
        } finally {
            Locale.setDefault(previous);
        }
    }

    public record Box(Object content) {}

    public record Pair<T>(long id, T value) {}

    public record Order(long id, Date created, List<Box> boxes, TimeUnit unit) {}

    public static class Person {}

    public static class Customer extends Person {
        public final String tier = "gold";
    }

    /** Its default {@code toString} does not look like a class name. */
    @SuppressWarnings("IdentifierName")
    static class lowerCaseName {
        @Override
        public int hashCode() {
            return 1;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof lowerCaseName;
        }
    }

    record Entity(long id, Date created, Set<String> tags) {
        @Override
        public String toString() {
            return "Entity#" + id;
        }
    }

    static class Node {
        Node parent;

        @Override
        public String toString() {
            return parent == null ? "root" : "child";
        }
    }

    record PrintsGetter(Date date) {
        @Override
        public String toString() {
            return "day " + date();
        }
    }

    record PrintsNestedGetter(Entity entity) {
        @Override
        public String toString() {
            return "day " + entity.created();
        }
    }

    interface LazyList extends List<Object> {}

    record Association(long id, List<Object> children) {}

    record PrintsIdOfAssociation(Association association) {
        @Override
        public String toString() {
            return "child of " + association.id();
        }
    }

    record PrintsArray(Object[] values) {
        @Override
        public String toString() {
            return Arrays.toString(values);
        }
    }

    record PrintsEpochMillis(Date date) {
        @Override
        public String toString() {
            return "at " + date.getTime();
        }
    }

    static class PrintsHashCode {
        @Override
        public String toString() {
            return "order-" + hashCode();
        }
    }

    record FormatsDate(long millis) {
        @Override
        public String toString() {
            return new SimpleDateFormat("yyyy-MM-dd").format(new Date(millis));
        }
    }

    record UsesSystemZone(Instant instant) {
        @Override
        public String toString() {
            return instant.atZone(ZoneId.systemDefault()).toLocalDate().toString();
        }
    }

    record JoinsSet(Set<String> ids) {
        @Override
        public String toString() {
            return String.join("+", ids);
        }
    }

    record SortsSet(Set<String> ids) {
        @Override
        public String toString() {
            return ids.stream().sorted().toList().toString();
        }
    }

    record FormatsNumber(long id) {
        @Override
        public String toString() {
            return String.format("order-%d", id);
        }
    }

    record FormatsFraction(double amount) {
        @Override
        public String toString() {
            return "%.2f".formatted(amount);
        }
    }

    record LowersCase(String name) {
        @Override
        public String toString() {
            return name.toLowerCase();
        }
    }

    /** Each method returns the keys that were held while it ran. */
    static class Service {
        @DistributedLock(key = "#value")
        List<String> lockValue(Object value) {
            return app.getHeldKeys();
        }

        @DistributedLock(key = "'a:' + #value")
        List<String> lockConcatenation(Object value) {
            return app.getHeldKeys();
        }

        @DistributedLock(key = "#name.toLowerCase()")
        List<String> lockLowerCase(String name) {
            return app.getHeldKeys();
        }

        @DistributedLock(key = "{'%s/%s'.formatted(#value, #value), T(String).format('%03d', #value)}")
        List<String> lockFormatted(Object value) {
            return app.getHeldKeys();
        }

        @DistributedLock(key = "#value.toString()")
        List<String> lockToString(Object value) {
            return app.getHeldKeys();
        }

        @DistributedLock(key = "T(String).join(',', #ids)")
        List<String> lockJoined(Collection<String> ids) {
            return app.getHeldKeys();
        }

        @DistributedLock(key = "#value.hashCode()")
        List<String> lockHashCode(Object value) {
            return app.getHeldKeys();
        }

        @DistributedLock(
                key = "{#order?.id, #order.created.time, #order.boxes.size(), #order.boxes[0].content(),"
                        + " #order.unit.name, #person.tier}")
        List<String> lockProperties(Order order, Person person) {
            return app.getHeldKeys();
        }
    }

    static class DateParameter {
        @DistributedLock(key = "#value")
        void pay(Date value) {}
    }

    static class DateProperty {
        @DistributedLock(key = "{#order.id, #order.created}")
        void pay(Order order) {}
    }

    static class DateInConcatenation {
        @DistributedLock(key = "#id + ':' + (#day ?: 'none')")
        void pay(long id, Timestamp day) {}
    }

    static class DateElements {
        @DistributedLock(key = "#days")
        void pay(List<Optional<Date>> days) {}
    }

    static class DateInRecord {
        @DistributedLock(key = "#order")
        void pay(Order order) {}
    }

    static class DateInGenericRecord {
        @DistributedLock(key = "#pair")
        void pay(Pair<List<Date>> pair) {}
    }

    static class SetInRecord {
        @DistributedLock(key = "#pair")
        void pay(Pair<Set<String>> pair) {}
    }

    static class IndexIntoSet {
        @DistributedLock(key = "#ids[0]")
        void pay(Set<String> ids) {}
    }

    static class MapParameter {
        @DistributedLock(key = "#ids")
        void pay(Map<String, String> ids) {}
    }

    static final class Opaque {}

    static class FinalClassWithoutToString {
        @DistributedLock(key = "#value")
        void pay(Opaque value) {}
    }

    static class MisspeltProperty {
        @DistributedLock(key = "#order.idd")
        void pay(Order order) {}
    }

    static class MisspeltMethod {
        @DistributedLock(key = "'a' + #order.getIdd()")
        void pay(Order order) {}
    }

    static class MisspeltPropertyInProjection {
        @DistributedLock(key = "#order.boxes.![contnt]")
        void pay(Order order) {}
    }
}
